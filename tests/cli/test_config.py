import codecs
import json
import re
import tomllib
from pathlib import Path
from typing import get_args

import msgspec
import pytest

import agentctx
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import setting_keys as keys
from agentctx.core import settings, settings_loading
from agentctx.core.caller import LOCATIONS, Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations.settings_files import at
from agentctx.operations.setup import config as configuring
from agentctx.operations.setup import setting_sources


class Config:
    def __init__(self, home, cwd=None, **env):
        self.who = Caller(str(cwd or home.path), str(home.path), env), home.folders
        self.file = home.folders.settings

    def get(self, key=None):
        return configuring.settings(*self.who, key)

    def said(self, key):
        return self.get(key)["value"], self.get(key)["source"]

    def set(self, *words, shared=False):
        pairs = dict(zip(words[::2], words[1::2], strict=True))
        return configuring.set_values(*self.who, pairs, shared)

    def unset(self, *names, shared=False):
        return configuring.unset(*self.who, list(names), shared)

    def loaded(self):
        return settings_loading.load(self.file, self.who[0])


@pytest.fixture
def config(home):
    return Config(home)


def test_every_setting_and_variable_has_a_meaning():
    assert all(get_args(each.kind)[-1].description for each in keys.every())
    listed = [names for names, _ in setting_sources.lone_variables()]
    listed = {name for names in [*listed, *setting_sources.OVERRIDES.values()] for name in names}
    source = "".join(file.read_text() for file in Path(agentctx.__file__).parent.rglob("*.py"))
    read = {f"AGENTCTX_{name}" for name in re.findall(r'caller\.variable\("(\w+)"\)', source)}
    assert read and read | set(LOCATIONS) <= listed


def test_the_defaults_shown_are_those_in_use(config):
    loaded = msgspec.to_builtins(config.loaded())
    rows = [row for row in config.get()["settings"] if row["type"] != "variable"]
    assert len(rows) == len(keys.every())
    for row in (row for row in rows if keys.ANY not in row["key"]):
        used = at(loaded, keys.split(row["key"]))
        assert (row["value"] or None, row["source"]) == (used or None, "default")


def test_each_layer_overrides_the_one_below(home):
    (home.path / "p/.ai-context").mkdir(parents=True)

    def check(value, source, **env):
        config = Config(home, home.path / "p", **env)
        assert config.said("budgets.task") == (value, source)
        caller = config.who[0]
        assert (
            Workspace(caller.cwd, caller, config.loaded(), home.folders).settings.budgets.task
            == value
        )
        return config

    check(2000, "default").set("budgets.task", "10")
    check(10, "user file").set("budgets.task", "20", "reading.policy", "full", shared=True)
    config = check(30, "CRAM_BUDGET_TASK", CRAM_BUDGET_TASK="30")
    assert config.set("budgets.task", "11")["overridden_by"] == {
        "context.budgets.task": "CRAM_BUDGET_TASK"
    }
    assert config.said("reading.policy") == ("full", "repository")
    check(20, "repository").unset("budgets.task", shared=True)
    with pytest.raises(UsageError, match="repository cannot set"):
        check(11, "user file").set("notify.command", "true", shared=True)


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("alerts.enabled", "off", False),
        ("models.max_usd", "2.5", 2.5),
        ("team.user", "007", "007"),
        ("roots.claude", "~/é a, ~/b", ["~/é a", "~/b"]),
        ("sync.exclude", '["a,b"]', ["a,b"]),
        ("sync.exclude", "", []),
        ("notify.command", "[ -t 1 ] && cat", "[ -t 1 ] && cat"),
        ("notify.command", '["mail", "me"]', ["mail", "me"]),
        ("targets.zed.file", ".rules", ".rules"),
    ],
)
def test_a_value_is_read_as_its_setting_s_type(config, key, text, value):
    config.set(key, text)
    assert config.said(key) == (value, "user file")
    assert at(msgspec.to_builtins(config.loaded()), keys.parse(key)) == value


@pytest.mark.parametrize(
    ("key", "text", "why"),
    [
        ("audit.big_result_byte", "1", "mean audit.big_result_bytes"),
        ("digest_day", "fri", "mean schedule.digest_day"),
        ("prices.gpt-5.1.inptu", "1", 'mean prices."gpt-5.1".input'),
        ("prices.gpt-5.1.input", "1", "also needs output"),
        ("audit.big_result_bytes", "0", ">= 1"),
        ("models.max_usd", "nan", "number"),
        ("models.uses", "all", "rerank"),
        ("schedule.audit_at", "25:00", "not a time"),
        ("timezone", "Mars/Base", "time zone"),
        ("alerts", "on", "not one setting"),
        ("team.url", "postgresql://a:b@db/x", "password"),
        ("AGENTCTX_OFFLINE", "1", "shell"),
        ("", "1", "no setting"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(config, key, text, why):
    with pytest.raises(UsageError, match=re.escape(why)):
        config.set(key, text)
    assert not config.file.exists()


def test_a_price_is_set_whole_with_or_without_quotes(config):
    config.set('prices."gpt-5.1".input', "1", "prices.gpt-5.1.output", "4")
    config.set("prices.a/b.c", "{input = 2, output = 3}")
    config.set("prices.gpt-5.1.cache_read", "0.1")
    prices = {"gpt-5.1": settings.Price(1, 4, 0.1), "a/b.c": settings.Price(2, 3)}
    assert config.loaded().prices == prices
    with pytest.raises(UsageError, match="also needs input"):
        config.unset("prices.gpt-5.1.input")
    config.unset("prices.gpt-5.1")
    assert list(config.loaded().prices) == ["a/b.c"]


def test_comments_line_ends_the_mark_and_a_link_survive(home, config):
    text = "# Café\r\n[audit]  # Mine\r\ntokens_per_file = 7  # Why\r\n\r\n# End\r\n"
    real = home.write("dotfiles/agentctx.toml", codecs.BOM_UTF8 + text.encode())
    config.file.parent.mkdir(parents=True)
    config.file.symlink_to(real)
    config.set("audit.tokens_per_file", "8")
    assert real.read_bytes() == codecs.BOM_UTF8 + text.replace("7", "8").encode()
    config.set("timezone", "UTC")
    assert config.loaded().timezone == "UTC"
    assert b"\n" not in real.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize(
    "text",
    [
        "alerts.loop.failures = 5\ntimezone = 'UTC'",
        "alerts = {loop = {failures = 5}}\n",
        "[alerts.loop]\nfailures = 5\n[audit]\n[alerts.expiry]\n",
        "[alerts.loop]\rfailures = 5\r",
    ],
)
def test_any_layout_can_be_changed(home, config, text):
    home.configure(text)
    config.set("alerts.storm.breaks", "9", "alerts.enabled", "no", "team.user", "me")
    alerts = config.loaded().alerts
    assert (alerts.loop.failures, alerts.storm.breaks, alerts.enabled) == (5, 9, False)
    config.unset("alerts.loop.failures")
    assert config.loaded().alerts.loop.failures == 4


def test_a_file_with_several_mistakes_is_shown_and_repaired(home, config):
    home.configure('colour = 1\n[audit]\ntokens_per_file = "x"\n[schedule]\naudit_at = "9"\n')
    assert len(config.get()["problems"]) == 3
    with pytest.raises(UsageError):
        config.set("audit.tokens_per_file", "y")
    assert len(config.set("audit.tokens_per_file", "5")["problems"]) == 2
    assert config.unset("colour", "schedule.audit_at")["problems"] == []
    assert config.loaded().audit.tokens_per_file == 5

    home.configure("[audit\n")
    assert "line 1" in config.get()["problems"][0]
    with pytest.raises(AgentctxError, match="editor"):
        config.set("timezone", "UTC")
    assert config.file.read_text() == "[audit\n"


def test_secrets_are_never_shown(home):
    config = Config(
        home, AGENTCTX_GATEWAY_KEY="hunter2", AGENTCTX_TEAM_URL="host=db password=hunter2"
    )
    done = config.set(
        *("models.gateway.headers.X-Corp", "hunter2", "models.gateway.headers.X-Ref", "${A}"),
        *("models.gateway.base_url", "https://me:a/hunter2@gateway.example/v1"),
        *("notify.command", '["curl", "-u", "me:hunter2"]'),
    )
    assert "hunter2" not in json.dumps([done, config.get()])
    assert config.said("models.gateway.headers.X-Ref")[0] == "${A}"
    assert config.loaded().models.gateway.headers["X-Corp"] == "hunter2"


def test_the_verb_may_be_left_out(home):
    assert "TZ overrides timezone" in home.cli("config", "timezone", "Asia/Tokyo").stderr
    assert tomllib.loads(home.folders.settings.read_text()) == {"timezone": "Asia/Tokyo"}
    assert home.cli("config", "timezone", env={"TZ": ""}).stdout == "Asia/Tokyo\n"
    assert home.json("config")["files"]["user"] == str(home.folders.settings)
    assert not home.store.exists()

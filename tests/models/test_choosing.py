import json
import subprocess
import sys

import pytest

from agentctx.core.errors import UsageError
from agentctx.models.access import chosen, open_model
from agentctx.models.protocol import ModelError
from tests.models.server import KEY, failure, given, program


def test_nothing_is_chosen_until_the_user_picks(home, server, keys):
    home.write(".config/cram-ai/settings.json", '{"context_model": "cli/haiku"}')
    assert chosen(given(home, CRAM_CONTEXT_PROVIDER="claude")) == ""
    with pytest.raises(ModelError, match="No model is picked"):
        home.run("models", test=True)
    assert server.requests == []


def test_our_variables_come_before_crams_and_then_the_file(home):
    home.configure('[models]\nmodel = "file"')
    names = ["AGENTCTX_MODEL", "AGENTCTX_CONTEXT_MODEL", "CRAM_CONTEXT_MODEL", "AICONTEXT_MODEL"]
    for n, name in enumerate(names):
        assert chosen(given(home, **{each: each for each in names[n:]})) == name
    assert chosen(given(home)) == "file"


def test_auto_takes_the_preferred_cli_and_then_what_is_at_hand(home):
    assert open_model("auto", given(home)).name == "ollama/tiny:1b"
    program(home, "claude")
    program(home, "codex")
    for preferred, name in (("", "cli/haiku"), ("codex", "codex-cli/default")):
        assert open_model("auto", given(home, CRAM_CONTEXT_PROVIDER=preferred)).name == name
    with pytest.raises(UsageError):
        open_model("auto", given(home, CRAM_CONTEXT_PROVIDER="other"))


def test_discovery_shows_no_key_and_calls_no_model(home, server, keys):
    program(home, "codex")
    proxy = {"base_url": f"https://me:{KEY}@corp.invalid/{KEY}", "headers": {"X-Corp": KEY}}
    settings = json.dumps({"context_model": "proxy/custom", "proxy": proxy})
    home.write(".config/cram-ai/settings.json", settings)
    result, text = home.json("models"), home.cli("models").stdout
    backends = "codex-cli ollama lmstudio bedrock vertex_ai azure anthropic openai gemini groq"
    found = [row["name"].partition("/")[0] for row in result["available"]]
    assert found == [*backends.split(), "proxy", "mock"]
    assert (result["model"], result["cram"]["gateway"]) == (None, "corp.invalid")
    assert "GROQ_API_KEY is set" in text
    assert KEY not in text + json.dumps(result)
    assert server.requests == []


@pytest.mark.parametrize("text", ["", "[]", '{"context_model": 1}', '{"proxy": 1'])
def test_damaged_cram_settings_are_passed_over(home, text):
    home.write(".config/cram-ai/settings.json", text)
    assert home.run("models")["cram"] is None


def test_picking_keeps_the_rest_of_the_file_and_asks_no_server(home, server):
    home.configure("# Mine.\n[models.gateway]\nheaders = {}\n")
    done = home.cli("models", "--use", "proxy/custom", "--for", "summarize,rerank")
    assert "no known price" in done.stderr
    section = given(home).settings.models
    assert (section.model, section.uses) == ("proxy/custom", ["rerank", "summarize"])
    assert "# Mine." in home.folders.settings.read_text()
    assert (server.listings, server.requests) == (0, [])
    home.run("models", name="none")
    assert chosen(given(home)) == ""


@pytest.mark.parametrize("params", [{"name": "gpt"}, {"name": "cli/--help"}, {"uses": "poems"}])
def test_a_wrong_choice_is_not_saved(home, params):
    with pytest.raises(UsageError):
        home.run("models", **params)
    assert not home.folders.settings.exists()


def test_a_model_is_kept_only_if_it_passes_the_test(home, server):
    server.script = [failure(404, "No such model.")]
    assert "No such model." in home.cli("models", "--use", "ollama/x", "--test", code=1).stderr
    assert not home.folders.settings.exists()
    assert "(simulated)" in home.cli("models", "--use", "mock", "--test").stdout


def test_apart_keeps_the_sdk_out_of_the_asking_process(home, keys):
    source = """import sys
from agentctx.core import caller, folders
from agentctx.models.access import open_model
from agentctx.operations import base
from agentctx.operations.setup import models
with base.opened(caller.current(), folders.user_folders()) as opened:
    model = open_model("openai/gpt-4o-mini", models.setup(opened), apart=True)
    assert model.complete(models.GREETING).text == "Hi."
assert not {"openai", "anthropic"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", source], env=home.env, check=True, timeout=60)

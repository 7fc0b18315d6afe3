import json
import shlex
import stat
from datetime import UTC, datetime, timedelta

import pytest

from agentctx.core.errors import AgentctxError
from tests.support.home import git, repository
from tests.support.more_transcripts import Qwen, saved
from tests.support.transcripts import Claude

CAP = "cap-shell-output"
ODD = b'\xef\xbb\xbf{\r\n\t"env" : {"KEY":"hush \xc3\xa9"} ,"permissions":{"deny":["Web"]}}'


def session(app, name, days_ago):
    at = datetime.now(UTC) - timedelta(days=days_ago, hours=2)
    return Claude(name, app, at.isoformat()).tools(idle=20_000, busy=9000).prompt()


def noisy(app, name, days_ago, size=25_000):
    return session(app, name, days_ago).shell("make", size=size).turn("mcp__busy__go").turn()


class App:
    def __init__(self, home):
        self.home, self.path = home, repository(home.path / "my app")
        self.settings = self.path / ".claude/settings.local.json"
        home.add(*(noisy(self.path, f"s{n}", n + 1) for n in range(6)))

    def run(self, op, **params):
        return self.home.run(op, cwd=self.path, **params)

    def offers(self):
        return {each["id"]: each for each in self.run("fixes")["fixes"]}


@pytest.fixture
def app(home):
    return App(home)


def test_only_changes_that_would_have_saved_are_offered_and_ceilings_come_last(app):
    offers = app.offers()
    assert set(offers) == {CAP, "disable-mcp-idle", "readers"}
    assert list(offers)[-1] == "readers"
    whatif = app.run("whatif", change={"drop_mcp": ("idle",)})
    assert offers["disable-mcp-idle"]["saving_usd"] == whatif["saving_usd"]


def test_the_shell_cap_takes_no_credit_for_other_tools(home):
    path = repository(home.path / "app")
    home.add(session(path, "s", 1).read("big.py", size=50_000).turn().turn())
    assert CAP not in [each["id"] for each in home.run("fixes", cwd=path)["fixes"]]


@pytest.mark.parametrize("ttl", ["1h", "5m"])
def test_the_cache_lifetime_that_suits_the_pauses_is_offered(home, ttl):
    path = repository(home.path / "app")
    made = session(path, "s", 1)
    for _ in range(5):
        made.wait(minutes=10 * (ttl == "1h")).turn(cached=ttl == "5m", hourly=ttl == "5m")
    home.add(made)
    assert [each["id"] for each in home.run("fixes", cwd=path)["fixes"]] == [f"cache-ttl-{ttl}"]


def test_git_ignores_the_personal_settings_that_a_fix_makes(app):
    rules = (exclude := app.path / ".git/info/exclude").read_bytes()
    app.run("apply_fix", id=CAP)
    assert app.settings.exists() and git(app.path, "status", "--porcelain") == ""
    app.run("undo_fix", id=CAP)
    assert exclude.read_bytes() == rules


@pytest.mark.parametrize("id", [CAP, "disable-mcp-idle"])
@pytest.mark.parametrize("original", [None, b"", ODD, b'{"bashOutputMaxChars":3e4}'])
def test_undo_restores_the_settings_byte_for_byte(app, id, original):
    if original is not None:
        app.home.write(app.settings, original)
    assert "hush" not in json.dumps(app.run("apply_fix", id=id))
    assert json.loads(app.settings.read_bytes()) and id not in app.offers()
    (record,) = (app.home.folders.data / "fixes").glob("*.json")
    assert stat.S_IMODE(record.stat().st_mode) == 0o600
    app.run("undo_fix", id=id)
    assert (app.settings.read_bytes() if app.settings.parent.exists() else None) == original


@pytest.mark.parametrize("original", [ODD, None])
def test_fixes_can_be_undone_in_any_order(app, original):
    if original:
        app.home.write(app.settings, original)
    for op in ("apply_fix", "undo_fix"):
        for id in (CAP, "disable-mcp-idle"):
            app.run(op, id=id)
    assert app.settings.read_bytes() == original if original else not app.settings.exists()


def test_undo_keeps_later_edits_and_refuses_if_the_setting_itself_changed(app):
    app.run("apply_fix", id=CAP)
    app.settings.write_text(theirs := '{"model": "opus", "bashOutputMaxChars": 9000}')
    with pytest.raises(AgentctxError, match="changed since the fix"):
        app.run("undo_fix", id=CAP)
    assert app.settings.read_text() == theirs
    app.settings.write_text(theirs.replace("9000", "8000"))
    app.run("undo_fix", id=CAP)
    assert app.settings.read_text() == '{"model": "opus"}'


@pytest.mark.parametrize("broken", [b"{", b"[]", b"\xff", b'{"deniedMcpServers": 3}'])
def test_settings_that_make_no_sense_are_left_alone(app, broken):
    app.home.write(app.settings, broken)
    with pytest.raises(AgentctxError, match=r"settings\.local\.json"):
        app.run("apply_fix", id="disable-mcp-idle")
    assert app.settings.read_bytes() == broken and not app.run("fixes")["follow_ups"]


def test_a_link_out_of_the_project_is_not_followed(app, home):
    (home.path / "elsewhere").mkdir()
    app.settings.parent.symlink_to(home.path / "elsewhere")
    with pytest.raises(AgentctxError, match="outside"):
        app.run("apply_fix", id=CAP)


def test_settings_and_servers_behind_a_link_out_of_the_project_are_not_read(app, home):
    text = json.dumps({"bashOutputMaxChars": 1, "mcpServers": {"agentctx": {}}})
    inside = [home.write(app.path / name, text) for name in (".claude/settings.json", ".mcp.json")]
    assert set(app.offers()) == {"disable-mcp-idle"}
    for path in inside:
        path.symlink_to(path.rename(home.path / path.name))
    assert set(app.offers()) == {CAP, "disable-mcp-idle", "readers"}


def test_the_readers_are_connected_and_disconnected(app, home):
    config = home.write(".claude.json", ODD)
    app.run("apply_fix", id="readers")
    assert "agentctx" in json.loads(config.read_bytes())["mcpServers"]
    app.run("undo_fix", id="readers")
    assert config.read_bytes() == ODD


def test_the_context_layer_is_set_up_and_withdrawn(app, home):
    made = session(app.path, "lost", 1)
    for n in range(60):
        made.read(f"{n}.py", size=8000)
    home.add(made.edit("lid.py"))
    app.run("apply_fix", id="context")
    hook = app.path / ".git/hooks/post-commit"
    assert hook.exists()
    app.run("undo_fix", id="context")
    assert not hook.exists()


def test_a_gotcha_is_recorded_and_undone_around_the_users_own(app, home):
    for name in "ab":
        made = session(app.path, name, 1).shell("pytest", failed=True)
        home.add(made.shell("PYTHONPATH=src pytest").turn())
    notes = home.write(app.path / ".ai-context/GOTCHAS.md", original := b"# Gotchas\r\n")
    (id,) = [id for id in app.offers() if id.startswith("gotcha")]
    for later in (b"", b"\r\n## Mine\r\n"):
        app.run("apply_fix", id=id)
        applied = notes.read_bytes()
        assert b"PYTHONPATH=src" in applied
        notes.write_bytes(applied.replace(b"=src", b"=lib"))
        with pytest.raises(AgentctxError, match="changed since"):
            app.run("undo_fix", id=id)
        notes.write_bytes(applied + later)
        app.run("undo_fix", id=id)
        assert notes.read_bytes() == original + later


def test_the_command_asks_first(app, home):
    assert f"agentctx fix apply {CAP}" in home.cli("fix", cwd=app.path).stdout
    asked = home.cli("fix", "apply", CAP, cwd=app.path, code=2)
    assert "+ bashOutputMaxChars: 8000" in asked.stdout and "--yes" in asked.stderr
    assert home.json("fix", "apply", CAP, "--dry-run", "--yes", cwd=app.path)["dry_run"]
    assert not app.settings.exists()
    home.json("fix", "apply", CAP, "--yes", "--repo", app.path)
    assert "is applied in" in home.cli("fix", "undo", "nope", cwd=app.path, code=2).stderr


@pytest.mark.slow
def test_a_follow_up_names_a_trial_that_the_referee_accepts(app, home):
    app.run("apply_fix", id=CAP)
    trial = shlex.split(app.run("fixes")["follow_ups"][0]["rig"].partition("&&")[2])
    task = {"id": "t", "prompt": "Say a.", "fixture": "my app", "answer": "a"}
    corpus = home.write("corpus.json", json.dumps([task]))
    own = ["--runner", "command", "--command", "true", "--dry-run"]
    assert "trial" in home.cli("rig", corpus, *trial[5:], *own).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_gotchas_are_saved_as_the_file_is_and_undone_in_any_order(app, home, encoding):
    for name in "ab":
        made = session(app.path, name, 1)
        for command in ("pytest", "make"):
            made.shell(command, failed=True).shell(f"PYTHONPATH=src {command}")
        home.add(made.turn())
    original = "# Pièges\r\n".encode(encoding)
    notes = home.write(app.path / ".ai-context/GOTCHAS.md", original)
    ids = [id for id in app.offers() if id.startswith("gotcha")]
    for id in ids:
        app.run("apply_fix", id=id)
    assert notes.read_text(encoding).count("\n## ") == 2
    for id in ids:
        app.run("undo_fix", id=id)
    assert notes.read_bytes() == original


def test_what_the_users_own_settings_already_do_is_not_offered(app, home):
    own = {"bashOutputMaxChars": 4000, "deniedMcpServers": [{"serverName": "idle"}]}
    home.write(".claude/settings.json", json.dumps(own))
    assert set(app.offers()) == {"readers"}
    home.write(app.settings, '{"bashOutputMaxChars": 30000}')
    assert CAP in app.offers()


def test_a_server_whose_resources_may_be_read_is_not_called_unused(app, home):
    home.add(session(app.path, "r", 1).turn("ReadMcpResourceTool", server="idle").turn())
    assert "disable-mcp-idle" not in app.offers()


def test_our_server_is_not_blamed_for_sessions_that_may_have_run_before_it_came(home):
    saved(home, *(Qwen(f"q{n}").prompt().say() for n in range(3)))
    servers = {name: {"command": name} for name in ("agentctx", "idle")}
    home.write(".qwen/settings.json", json.dumps({"mcpServers": servers}))
    said = json.dumps(home.audit())
    assert "disable-mcp-idle" in said and "disable-mcp-agentctx" not in said


def test_undo_says_what_is_left_in_a_project_that_has_moved(app, home):
    app.run("apply_fix", id=CAP)
    app.path.rename(home.path / "moved")
    assert "bashOutputMaxChars" in home.run("undo_fix", id=CAP, repo=str(app.path))["notices"][0]

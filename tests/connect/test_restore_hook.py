import io
import json
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest

from agentctx.cli.commands import hook
from agentctx.client import address
from agentctx.connect.restore_hook import RestoreHook
from tests.support.home import PROGRAM

SETTINGS = ".claude/settings.json"
OURS = {"type": "command", "command": f"{PROGRAM} hook restore 2>/dev/null || true"}
THEIRS = {"type": "command", "command": "date; agentctx hook restore"}
LAYOUTS = [
    {},
    {"hooks": {}},
    {"hooks": {"Stop": [{"hooks": [THEIRS]}]}},
    {"hooks": {"SessionStart": []}},
    {"hooks": {"SessionStart": [{"matcher": "compact", "hooks": [THEIRS]}, {"hooks": 3}, None]}},
]


def connect(home, *more, **options):
    return home.cli("connect", "claude", "--hooks", "--yes", *more, **options)


def groups(path):
    return json.loads(path.read_bytes())["hooks"]["SessionStart"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_hook_is_only_added_and_every_byte_is_restored(home, layout):
    text = json.dumps({"name": "Zoë"} | layout, indent="\t", ensure_ascii=False)
    original = ("\ufeff" + text.replace("\n", "\r\n")).encode()
    real, link = home.write("dotfiles/claude.json", original), home.path / SETTINGS
    real.chmod(0o640)
    link.parent.mkdir()
    link.symlink_to(real)
    assert "hook restore" in connect(home).stdout
    connected = real.read_bytes()
    assert groups(real)[0] == {"matcher": "compact", "hooks": [OURS]}
    remaining = iter(connected)
    assert all(byte in remaining for byte in original)
    assert connected.count(b"\n") == connected.count(b"\r\n")
    assert "hook: already connected" in connect(home).stdout
    home.cli("disconnect", "claude", "--yes")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (original, 0o640)
    assert link.is_symlink()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_disconnect_keeps_what_was_changed_meanwhile(home, layout):
    path = home.write(SETTINGS, json.dumps(layout))
    connect(home)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"model": "m"}))
    home.cli("disconnect", "all", "--yes")
    assert json.loads(path.read_text()) == layout | {"model": "m"}


def test_a_hook_that_the_user_put_beside_ours_stays(home):
    connect(home)
    shared = [{"matcher": "compact", "hooks": [OURS, THEIRS, OURS]}, {"hooks": [OURS]}]
    path = home.write(SETTINGS, json.dumps({"hooks": {"SessionStart": shared}}))
    home.cli("disconnect", "claude", "--yes")
    assert groups(path) == [{"matcher": "compact", "hooks": [THEIRS]}]


def test_an_old_hook_gets_the_new_launcher_and_keeps_the_users_additions(home):
    old = {"type": "command", "command": "'/o ld/python' -P -m agentctx hook restore", "timeout": 5}
    path = home.write(SETTINGS, json.dumps({"hooks": {"SessionStart": [{"hooks": [old]}]}}))
    connect(home)
    assert groups(path) == [{"hooks": [old | OURS]}]


@pytest.mark.parametrize("env", [{}, {"CLAUDE_CONFIG_DIR": "moved/claude"}])
def test_files_and_folders_that_were_made_go_again(home, env):
    (row,) = json.loads(connect(home, "--json", env=env).stdout)["agents"]
    path = home.path / env.get("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    edit = {"path": str(path), "needed": True, "changed": True, "before": None, "after": OURS}
    assert row["hook"] == edit
    assert row["after"]["args"] == ["mcp"] and groups(path)
    home.cli("disconnect", "claude", "--yes", env=env)
    assert [each.name for each in home.path.iterdir()] == [".local"]


def test_the_hook_needs_its_option_consent_and_claude_code(home):
    assert "only for Claude Code" in home.cli("connect", "codex", "--hooks", code=2).stderr
    assert "settings.json" in home.cli("connect", "claude", "--hooks", code=2).stdout
    assert "settings.json" in connect(home, "--dry-run").stdout
    assert list(home.path.iterdir()) == []
    home.write(".codex/config.toml", "")
    assert "no hook is added" in home.cli("connect", "all", "--hooks", "--yes").stdout
    home.cli("connect", "claude", "--yes")
    assert not (home.path / SETTINGS).exists()
    home.cli("connect", "all", "--hooks", "--yes")
    home.cli("connect", "claude", "--tools", "all", "--yes")
    assert groups(home.path / SETTINGS)[0]["hooks"] == [OURS]


@pytest.mark.parametrize("text", ["{,}", "[]", '{"hooks": []}', '{"hooks": {"SessionStart": {}}}'])
def test_broken_settings_are_left_alone_and_do_not_stop_the_server(home, text):
    path = home.write(SETTINGS, text)
    assert "left alone" in connect(home, code=1).stderr
    assert "Disconnected claude" in home.cli("disconnect", "claude", "--yes").stdout
    assert path.read_text() == text


def test_an_undo_record_from_before_there_were_hooks_still_works(home):
    path = home.write(".claude.json", '{"mcpServers":{"agentctx":{"command":["agentctx","mcp"]}}}')
    records = Path(address.run_folder(str(home.path))).with_name("connections")
    record = [sha256(path.read_bytes()).hexdigest(), 15, path.stat().st_size - 2, "\t", [], True]
    home.write(records / f"{sha256(bytes(path)).hexdigest()[:16]}.json", json.dumps(record))
    home.cli("disconnect", "claude", "--yes")
    assert path.read_text() == '{"mcpServers":{\t}}'


def test_the_command_is_quoted_and_harmless_once_the_program_is_gone(home):
    program = home.write("Zoë's $tools/agentctx", '#!/bin/sh\necho "$@"\n')
    program.chmod(0o755)
    entry = RestoreHook(home.path / SETTINGS, home.path / "records")
    entry.connect([str(program)])

    def run():
        command = ["/bin/sh", "-c", entry.current()["command"]]
        done = subprocess.run(command, env=home.env, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    assert run() == (0, "hook restore\n", "")
    program.unlink()
    assert run() == (0, "", "")


@pytest.mark.parametrize(
    ("source", "text", "speaks"),
    [("compact", "Zoë said no.", True), ("compact", "", False), ("resume", "No.", False)],
)
def test_restore_speaks_only_after_a_compaction(monkeypatch, capsys, source, text, speaks):
    event = json.dumps({"source": source, "transcript_path": "t.jsonl"})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(event.encode())))
    results = {("restoration", "t.jsonl"): {"text": text}}
    monkeypatch.setattr(hook, "perform", lambda op, params: results[op.name, params.transcript])
    hook.restore()
    output = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == [output] * speaks


@pytest.mark.parametrize(
    "given",
    ["", "{", "[]", '{"source": "compact"}', '{"source": "compact", "transcript_path": "gone"}'],
)
def test_restore_is_silent_whatever_goes_wrong(home, given):
    done = home.cli("hook", "restore", input=given)
    assert done.stdout + done.stderr == ""

import json

import pytest

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
THEIRS = {"hooks": [{"type": "command", "command": "date"}]}


def connect(home, agent, *more, **options):
    return home.cli("connect", agent, "--guard", "--yes", *more, **options)


@pytest.mark.parametrize("agent", FILES)
def test_the_guard_goes_after_the_users_hooks_and_every_byte_is_restored(home, agent):
    text = json.dumps({"name": "Zoë", "hooks": {"SessionStart": [THEIRS]}}, indent="\t")
    original = ("\ufeff" + text.replace("\n", "\r\n")).encode()
    path = home.write(FILES[agent], original)
    connect(home, agent)
    theirs, ours = json.loads(connected := path.read_bytes())["hooks"]["SessionStart"]
    assert theirs == THEIRS and f"hook guard {agent}" in ours["hooks"][0]["command"]
    assert connect(home, agent).stdout.count("guard: already connected") == 1
    home.cli("connect", agent, "--yes")
    assert path.read_bytes() == connected
    home.cli("disconnect", agent, "--yes")
    assert path.read_bytes() == original


@pytest.mark.parametrize("order", [1, -1])
def test_files_that_were_made_go_again_in_whichever_order_the_parts_came(home, order):
    for flag in ["--hooks", "--guard", "--statusline"][::order]:
        home.cli("connect", "claude", flag, "--yes")
    connect(home, "codex")
    connect(home, "gemini")
    home.cli("disconnect", "all", "--yes")
    assert [each.name for each in home.path.iterdir()] == [".local"]


def test_disconnect_keeps_what_was_changed_meanwhile(home):
    (row,) = json.loads(connect(home, "claude", "--json").stdout)["agents"]
    assert [edit["changed"] for edit in row["guard"]] == [True] * 5
    settings = json.loads((path := home.path / FILES["claude"]).read_text())
    settings["hooks"]["PreToolUse"].append(THEIRS)
    path.write_text(json.dumps(settings))
    home.cli("disconnect", "claude", "--yes")
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [THEIRS]}}


def test_connect_says_what_an_agent_does_not_allow(home):
    assert "no command hooks" in connect(home, "opencode", code=2).stderr
    home.write(".config/opencode/opencode.json", "{}")
    home.write(".codex/config.toml", "")
    said = " ".join(connect(home, "all").stdout.split())
    assert "OpenCode has no command hooks" in said and "until you trust them" in said
    assert "Codex does not let a hook end a subagent" in said


def test_broken_settings_are_left_alone_with_one_message(home):
    path = home.write(FILES["claude"], "{,}")
    assert connect(home, "claude", code=1).stderr.count("left alone") == 1
    assert path.read_text() == "{,}"

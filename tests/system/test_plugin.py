import json

import pytest

pytestmark = pytest.mark.slow


def test_the_real_claude_code_installs_the_plugin_and_calls_through_it(play, agents):
    seen = json.loads(play("plugged_in.py"))
    missing, installed, both = seen["missing"], seen["installed"], seen["both"]
    assert missing["servers"] == ["connected"] and "uv tool install" in missing["results"]
    assert {hook["exit_code"] for hook in missing["hooks"]} == {0}
    assert "uv tool install" in missing["hooks"][0]["output"]

    assert 0 < installed["tokens"] - seen["bare"]["tokens"] < 600
    assert "This session" in installed["results"] and seen["guarded"] == 1
    assert "Propose fixes" in installed["results"]
    assert "runs inside Claude Code" in installed["results"] and not seen["applied"]

    assert both["request"].count("call read_smart") == 1
    assert set(both["servers"]) == {"connected"}

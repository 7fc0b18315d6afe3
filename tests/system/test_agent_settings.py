"""Each change of an agent's settings, tried on the real program.

`benchmarks/agent_settings.py` adds the other agents, and each one's rules of precedence and trust.
"""

import json

import pytest

pytestmark = pytest.mark.slow

THRESHOLD, CAP = 70_000, 8000
WISHES = [
    ["Compact", THRESHOLD],
    ["Cap", CAP],
    ["ServerOff", "idle_one"],
    ["SkillsOff", ["idle-skill"]],
]


def compacts_near(seen, threshold):
    """The context grows by 3,000 tokens a step, and agents differ on whether the next counts."""
    return seen["compacted_after"] == pytest.approx(threshold, abs=3500)


def is_capped(seen, cap):
    """Agents add a note of what they cut."""
    return cap <= seen["longest_result"] < cap + 400


def at_both_levels(play, agent, wishes=WISHES, **more):
    cases = [{"agent": agent, "level": n, "wishes": wishes, **more} for n in ("project", "user")]
    found = json.loads(play("tuned.py", json.dumps(cases)))
    for seen in found:
        assert seen["threshold"] == THRESHOLD and compacts_near(seen, THRESHOLD)
        assert CAP - 5 < seen["cap"] <= CAP and is_capped(seen, seen["cap"])
        assert seen["started"] == seen["servers_sent"] == ["kept"]
        assert seen["restored"]
    return found


def test_claude_code_does_as_it_is_told(play, agents):
    """The plugin `spare` goes whole, and `half` loses only its server."""
    wishes = [*WISHES, ["PluginOff", "spare"], ["ServerOff", "plugin_half_half-server"]]
    wishes += [["CacheLifetime", "1h"], ["CacheLifetime", "1h", True], ["ConnectorsOff"]]
    more = {"plugins": ["spare", "half"], "typed": "idle-skill"}
    for seen in at_both_levels(play, "claude", wishes, **more):
        assert seen["skills_sent"] == ["half", "kept"] and seen["typed"]
        assert seen["cached_an_hour"] == ["main", "subagent"] and seen["ttl"] == ["1h", "1h"]
        assert seen["off"] == ["idle-skill", "idle_one", "plugin_half_half-server", "spare"]
        assert not seen["blocked"]


def test_codex_does_as_it_is_told_but_turns_skills_off_only_for_all_projects(play, agents):
    wishes = [*WISHES, ["PluginOff", "spare"], ["ServerOff", "half_server"]]
    project, user = at_both_levels(play, "codex", wishes, plugins=["spare", "half"])
    assert (user["skills_sent"], user["blocked"]) == (["half", "kept"], [])
    assert user["off"] == ["half_server", "idle-skill", "idle_one", "spare"]
    assert project["skills_sent"] == ["half", "idle", "kept"]
    assert ["Add --all" in reason for reason in project["blocked"]] == [True]

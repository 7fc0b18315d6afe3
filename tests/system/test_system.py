import json
import re

import pytest

pytestmark = pytest.mark.slow


def test_the_service_lives_and_dies_under_a_real_systemd(play):
    steps = ["installed", "restarted", "activated", "rebound", "upgraded", "reinstalled"]
    steps += ["cleaned", "mended", "stopped", "uninstalled", "undone"]
    assert play("under_systemd.py", wrapper=["--systemd"]).split() == steps


def test_the_digest_reaches_a_real_notification_daemon_as_text_and_a_click_opens_the_report(play):
    shown = json.loads(play("with_dunst.py", wrapper=["xvfb-run", "-a", "dbus-run-session", "--"]))
    digest, markup = sorted(
        shown, key=lambda each: each["summary"] != "agentctx: your token digest"
    )
    assert "in 1 session" in digest["body"]
    assert markup["body"] == "&lt;b&gt;R&amp;D&lt;/b&gt;"


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_agent_calls_a_tool_and_the_totals_equal_the_servers_bill(play, agents, agent):
    outcome = json.loads(play("real_agent.py", agent))
    assert outcome["billed"]["requests"] >= 3
    assert outcome["counted"] == outcome["billed"]
    assert "return swing_freely" in outcome["last_request"]
    reply = r"This session \(\w{8}.{0,80}\): .{0,400}Project /home/dev/app, last 30 days"
    assert re.search(reply, outcome["last_request"]), re.findall(
        '"tool_result".{300}', outcome["last_request"]
    )


def test_net_savings_agree_with_what_the_real_claude_code_is_billed(play, agents):
    """Each script is run beside one that uses the agent's own reader, without our server."""
    outcome = json.loads(play("readers.py", "claude"))
    saving, losing = outcome["saving"], outcome["losing"]
    assert saving["gross"]["saved_tokens"] == losing["gross"]["saved_tokens"] > 10_000
    assert saving["net"]["saved_usd"] > 0 > losing["net"]["saved_usd"]
    for each in (saving, losing):
        assert each["net"]["saved_usd"] == pytest.approx(
            each["billed_less"], abs=saving["billed_less"] / 8
        )


def test_a_call_of_the_real_codex_is_joined_to_its_transcript(play, agents):
    outcome = json.loads(play("readers.py", "codex"))
    assert outcome["saving"]["net"]["saved_tokens"] > 0 > outcome["losing"]["net"]["saved_tokens"]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_agent_completes_a_two_arm_rig_with_usage_equal_to_the_bill(play, agents, agent):
    outcome = json.loads(play("two_arms.py", agent, "readers"))
    arms, billed = outcome["arms"].values(), outcome["billed"]
    assert [arm["success_rate"] for arm in arms] == [1, 1] and outcome["looked"]
    assert {name: sum(arm["totals"][name] for arm in arms) for name in billed} == billed
    assert outcome["logins"] == ["Bearer dummy-login"]
    assert not any(outcome[name] for name in ("leaked", "audited", "looks", "daemon"))


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_real_agent_is_ended_by_the_budget_and_by_the_rigs_death(play, agents, agent):
    outcome = json.loads(play("endless_agent.py", agent))
    assert outcome["trials"] == [] and 0.02 <= outcome["spent_usd"] < 0.06

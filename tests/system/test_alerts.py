import json

import pytest

pytestmark = pytest.mark.slow


def test_a_failing_loop_of_the_real_claude_code_raises_one_notification_as_it_runs(play, agents):
    desktop = ["xvfb-run", "-a", "dbus-run-session", "--"]
    outcome = json.loads(play("failing_loop.py", wrapper=desktop))
    (shown,) = outcome["shown"]
    assert shown["summary"] == "agentctx: an agent is stuck in a loop"
    assert "&lt;b&gt;" in shown["body"] and "failed 4 times in a row" in shown["body"]
    assert outcome["seconds"] is not None  # The agent was held until it was shown.

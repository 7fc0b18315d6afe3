"""What the plan promises, against two bills. `benchmarks/predictions.py` has all four agents."""

import json

import pytest

pytestmark = pytest.mark.slow


def test_claude_codes_next_bill_is_lower_by_what_the_plan_predicted(play, agents):
    (seen,) = json.loads(
        play("predicted.py", "claude/claude-sonnet-4-6[1m]", "brief", "plan:usual")
    )
    assert seen["set"].keys() == {"compact-at", "cap-output"}
    assert len(seen["compacted_after"]) == seen["compactions_predicted"] > 0
    assert seen["longest_output"] <= seen["set"]["cap-output"]
    assert seen["predicted"] == pytest.approx(seen["saved"], rel=0.1)
    assert seen["realised"] == pytest.approx(seen["saved"], rel=0.1)
    assert seen["effects"] == ["in effect"] * 2 and seen["restored"]

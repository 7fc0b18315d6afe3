import json

import pytest

pytestmark = pytest.mark.slow


def test_the_guard_advises_hands_over_and_stops_in_the_real_claude_code(play, agents):
    seen = json.loads(play("guarded.py"))
    assert "the work is committed" in seen["advice"] and "A fresh start" in seen["advice"]
    assert "the work is committed" not in seen["requests"]

    after = seen["request after /clear"]
    assert "Never touch legacy/billing." in after and "Text 0, line" not in after
    assert "is there as background" not in seen["requests"]

    assert "the session budget is spent" in seen["subagent"] and 0 < seen["steps left"] < 59
    assert "To raise the limit" in seen["refusal"]
    assert "One prompt too many." not in seen["requests"]

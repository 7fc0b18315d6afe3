"""A moved section is gone from a real agent's first request, and arrives when it is needed.

The scenario takes the lab's other agents too. They are slow to start, so they are left out here.
"""

import json

import pytest

pytestmark = pytest.mark.slow


def test_agents_that_share_a_file_get_a_moved_section_only_when_they_need_it(play, agents):
    found = json.loads(play("moving.py", "AGENTS.md", "claude", "codex"))
    assert list(found["agents"]) == ["claude", "codex"] and found["restored"]
    for seen in found["agents"].values():  # A pair counts the policy and the moved text.
        assert seen["before"][0] == seen["needed"][-1] == [1, 1]
        assert seen["needed"][:2] == [[1, 0], [1, 0]]
    # The prediction allows for one of the ten sessions to need the text, and none did.
    assert found["predicted_usd"] == pytest.approx(0.9 * found["billed_usd"], rel=0.1)
    assert found["realised"]["saving_usd"] == pytest.approx(found["billed_since_usd"], rel=0.1)

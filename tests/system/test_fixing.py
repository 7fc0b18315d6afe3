import json

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("id", "mark", "when_fixed"),
    [
        ("cap-shell-output", "<persisted-output>", True),
        ("disable-mcp-idle_one", "mcp__idle_one__", False),
        ("cache-ttl-1h", '"ttl":"1h"', True),
    ],
)
def test_a_fix_changes_the_real_agent_reaches_the_digest_and_is_undone_exactly(
    play, agents, id, mark, when_fixed
):
    seen = json.loads(play("fixing.py", id))
    marked = [mark in seen[stage] for stage in ("before", "fixed", "undone")]
    assert marked == [not when_fixed, when_fixed, not when_fixed]
    (followed,) = seen["followed"]
    assert (followed["id"], followed["after"]["sessions"]) == (id, 1)
    if id != "cache-ttl-1h":  # That pays only over a pause, which no run can wait for.
        assert followed["after"]["mean"] < followed["before"]["mean"] - 100
    assert seen["shown"].splitlines()[2].startswith("Too early to tell: ")
    assert seen["restored"]

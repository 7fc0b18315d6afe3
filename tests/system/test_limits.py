import json
from datetime import datetime

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_real_agents_readings_are_what_the_server_said(play, agents, agent):
    seen = json.loads(play("limited.py", agent))
    for when in "before", "after":
        windows = {str(each["minutes"]): each for each in seen[when]}
        used = {minutes: each["used_percent"] for minutes, each in windows.items()}
        assert used == pytest.approx(seen[f"sent {when}"])
        for minutes, each in windows.items():
            assert datetime.fromisoformat(each["resets_at"]).timestamp() == seen["resets"][minutes]
    assert windows["300"]["ran_out_at"] and not windows["10080"]["ran_out_at"]

"""What the soak has found, in short. `benchmarks/soak.py` is the whole of it."""

import subprocess
import sys
from pathlib import Path

import pytest

from agentctx.audit import collect
from tests.support.transcripts import Claude

SOAK = Path(__file__).resolve().parents[2] / "benchmarks/soak.py"


def test_questions_about_a_session_under_way_leave_one_sum_behind(home, monkeypatch):
    monkeypatch.setattr(collect, "_day_sums", {})
    session = Claude()
    for count in range(1, 5):
        home.add(session.turn())
        assert home.audit()["totals"]["requests"] == count
    assert len(collect._day_sums) == 1


@pytest.mark.slow
def test_under_writers_commits_and_clients_totals_stay_exact(home):
    """Too short to judge growth by. It keeps the soak in working order."""
    command = [sys.executable, SOAK, "--minutes", "0.2", home.path / "soak"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    met = [line.split("  ")[0] for line in done.stdout.splitlines() if " met: " in line]
    assert {"errors", "difference in totals"} <= set(met), done.stdout + done.stderr

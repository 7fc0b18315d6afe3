import runpy
from pathlib import Path

import pytest

from agentctx.advice.followup.observed import EARLY, HELPED, judge

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/followups.py"))


def days(numbers, value, each=1):
    return [(day, value) for day in numbers for _ in range(each)]


@pytest.mark.parametrize("habit", SIMULATION["HABITS"])
def test_unchanged_behaviour_read_weekly_is_called_helped_at_most_one_time_in_twenty(habit):
    assert SIMULATION["ever_said"](1, 100, SIMULATION["HABITS"][habit])[0] <= 0.05


def test_a_real_saving_is_found():
    assert SIMULATION["ever_said"](1, 50, SIMULATION["HABITS"]["steady"], 0.5)[0] > 0.9


def test_a_verdict_needs_five_finished_days_on_each_side_however_many_sessions():
    before, after = days(range(5), 9.0, 50), days(range(10, 15), 1.0, 50)
    assert judge(before, after, 15)["verdict"] == HELPED
    assert judge(before, after, 14)["verdict"] == EARLY
    assert judge(before[50:], after, 15)["verdict"] == EARLY


def test_days_between_two_looks_change_nothing():
    before, after = days(range(5), 9.0), days(range(10, 15), 9.0)
    first, second = judge(before, after, 20), judge(before, after + days([15, 16], 0.0), 20)
    assert first["verdict"] == EARLY and first["interval"] == second["interval"]

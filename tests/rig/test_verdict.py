import pytest

from agentctx.rig import referee
from agentctx.rig.corpus import Task
from agentctx.rig.verdict import Result, judge
from benchmarks.verdicts import SUCCESS, simulate


def runs(*tasks, repeats=5):
    """Each task is its cost, and how many of its runs pass."""
    return [
        Result(str(t), n < passes, cost * (1 + n / 100))
        for t, (cost, passes) in enumerate(tasks)
        for n in range(repeats)
    ]


@pytest.mark.parametrize("success", SUCCESS)
@pytest.mark.parametrize(("tasks", "repeats"), [(2, 3), (10, 3)])
def test_identical_arms_are_called_different_at_most_one_time_in_twenty(tasks, repeats, success):
    assert simulate(1, 800, tasks, repeats, success)["inconclusive"] >= 0.95


def test_a_saving_of_a_fifth_is_found_on_a_corpus_the_size_of_the_benchmark():
    assert simulate(2, 100, 40, 3, [1.0], saving=0.2)["better"] > 0.9


@pytest.mark.parametrize(
    ("baseline", "arm", "verdict"),
    [
        ([(1, 0), (1, 1)], [(9, 5), (9, 5)], "better"),  # Success comes before cost.
        ([(1, 5), (1, 5)], [(0.5, 5), (0.5, 4)], "inconclusive"),
        ([(1, 0), (1, 5)], [(0.5, 5), (0.5, 0)], "inconclusive"),  # One task traded for another.
        ([(1, 0), (1, 0)], [(0.1, 0), (0.1, 0)], "inconclusive"),
        ([(1, 5)] * 9 + [(100, 5)], [(0.5, 5)] * 9 + [(120, 5)], "inconclusive"),  # Dearer in all.
        ([(1, 5), (100, 5)], [(0.8, 5), (80, 5)], "better"),
    ],
)
def test_verdicts(baseline, arm, verdict):
    assert judge(runs(*baseline), runs(*arm))["verdict"] == verdict


@pytest.mark.parametrize(
    ("baseline", "arm", "repeats"),
    [
        ([(1, 3)] * 39 + [(100, 3)], [(0.9, 3)] * 39 + [(30, 1)], 3),
        ([(1, 3)] * 39 + [(100, 2)], [(0.9, 3)] * 39 + [(1, 0)], 3),
        ([(1, 1)] * 50 + [(100, 1)], [(0.9, 1)] * 50 + [(1, 0)], 1),
        ([(1, 1)] * 9 + [(1, 0), (100, 1)], [(0.5, 1)] * 10 + [(40, 0)], 1),
        ([(1, 0)] * 20 + [(100, 1)], [(1, 1)] * 20 + [(1, 0)], 1),
    ],
)
def test_cheap_tasks_never_make_up_for_failing_the_expensive_one(baseline, arm, repeats):
    assert (
        judge(runs(*baseline, repeats=repeats), runs(*arm, repeats=repeats))["verdict"] != "better"
    )


def test_the_reason_has_the_real_counts():
    judged = judge(runs(*[(1, 5)] * 20), runs(*[(0.5, 5)] * 19, (0.5, 4)))
    assert judged["verdict"] == "better" and "99 of 100 runs against 100 of 100" in judged["reason"]


def test_one_lucky_pass_does_not_make_failing_cheaply_better():
    judged = judge(runs(*[(1, 0)] * 6), runs(*[(0.5, 0)] * 5, (0.5, 1)))
    assert judged["verdict"] == "inconclusive"


def test_an_unknown_cost_of_the_baseline_favours_no_arm_and_voids_no_saving():
    baseline, cheap = runs(*[(1, 5)] * 10), runs(*[(0.5, 5)] * 10)
    holed = [baseline[0]._replace(cost=None), *baseline[1:]]
    assert judge(holed, cheap)["verdict"] == "better"
    assert judge(holed, cheap)["cost_ratio"] > judge(baseline, cheap)["cost_ratio"]
    assert judge(holed, baseline)["verdict"] == "inconclusive"


def test_no_runs_are_asked_for_where_they_cannot_help():
    same = runs(*[(1, 5)] * 20)
    assert judge(same, same)["runs_needed"] is None
    assert judge(same, [same[0]._replace(cost=None), *same[1:]])["runs_needed"] is None


def test_a_bill_that_one_task_multiplies_is_named():
    reason = judge(runs(*[(1, 5)] * 10), runs(*[(1, 5)] * 9, (1000, 5)))["reason"]
    assert "101 times" in reason and "50 of 50 runs" in reason


def test_the_order_is_shuffled_and_keeps_a_tasks_arms_together():
    order = referee.order([Task(str(n), "p") for n in range(10)], ["a", "b"], 2, "seed")
    pairs = list(zip(order[::2], order[1::2], strict=True))
    assert all(first[0] is second[0] for first, second in pairs)
    assert {first[1] for first, _ in pairs} == {"a", "b"}
    assert [task.id for task, *_ in order[:20]] != [task.id for task, *_ in order[20:]]

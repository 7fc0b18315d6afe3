"""A run's figures: each arm's means and spread, each task's pairs, and the verdicts."""

from statistics import fmean, stdev

from agentctx.api.rig import ArmSummary, Runs, Summary, TaskSummary, TrialRow, Verdict
from agentctx.core.totals import add_up
from agentctx.rig import verdict
from agentctx.rig.trials import Run, Trial


def summarise(run: Run, held_only: bool = False) -> Summary:
    plan, missing = run.plan, run.plan["unavailable"]
    ids = [id for id in plan["tasks"] if id in plan["held_out"] or not held_only]
    trials = [t for t in run.trials if t.task in ids and t.arm not in missing]
    by_arm = {name: [t for t in trials if t.arm == name] for name in plan["arms"]}
    reference, first = needs_reference(trials), plan["arms"][0]
    arms = {}
    for name, own in by_arm.items():
        judged = compared(by_arm[first], own)
        if name in missing:
            judged["reason"] = f"Not scored. It needs {'; '.join(missing[name])}."
            judged["runs_needed"] = None
        elif name == first:
            judged = {"verdict": "baseline", "reason": ""}
        elif not plan.get("complete"):  # Stopping when the figures look good would be cheating.
            judged |= {"verdict": "inconclusive", "reason": "The run is not complete."}
            judged["runs_needed"] = max(judged["runs_needed"] or 0, len(ids) * plan["repeats"])
        arms[name] = _arm(own, reference, judged, missing.get(name, []))

    def task(id: str) -> TaskSummary:
        runs = {n: _runs([t for t in own if t.task == id], reference) for n, own in by_arm.items()}
        return {"id": id, "held_out": id in plan["held_out"], "arms": runs}

    return {
        "run": run.folder.name,
        "corpus": plan["corpus"],
        "runner": plan["runner"],
        "model": plan["model"],
        "repeats": plan["repeats"],
        "complete": bool(plan.get("complete")),
        "held_only": held_only,
        "prices": "reference" if reference else "listed",
        "simulated": any(trial.simulated for trial in trials),
        "arms": arms,
        "tasks": list(map(task, ids)),
        "trials": [row_of(trial, reference) for trial in trials],
    }


def needs_reference(trials: list[Trial]) -> bool:
    """Return whether any trial lacks a price. Then all are weighed at the reference prices."""
    return any(t.usage and (t.usage.unpriced_requests or not t.usage.cost) for t in trials)


def compared(baseline: list[Trial], arm: list[Trial]) -> Verdict:
    reference = needs_reference(baseline + arm)
    sides = (
        [verdict.Result(t.task, t.passed, t.cost(reference)) for t in s] for s in (baseline, arm)
    )
    return verdict.judge(*sides)


def _runs(trials: list[Trial], reference: bool) -> Runs:
    costs = [cost for trial in trials if (cost := trial.cost(reference)) is not None]
    return {
        "runs": len(trials),
        "passed": sum(trial.passed for trial in trials),
        "mean_cost_usd": fmean(costs) if costs else None,
        "unknown_costs": len(trials) - len(costs),
    }


def _arm(trials: list[Trial], reference: bool, judged: Verdict, missing: list[str]) -> ArmSummary:
    """Return an arm's figures. The spread is between repeats, each a pass over the tasks."""
    rounds = [
        _runs([t for t in trials if t.repeat == n], reference) for n in {t.repeat for t in trials}
    ]
    rates = [each["passed"] / each["runs"] for each in rounds]
    costs = [each["mean_cost_usd"] for each in rounds if each["mean_cost_usd"] is not None]
    return {
        **_runs(trials, reference),
        **judged,
        "missing": missing,
        "success_rate": fmean(trial.passed for trial in trials) if trials else None,
        "success_sd": stdev(rates) if len(rates) > 1 else None,
        "cost_sd_usd": stdev(costs) if len(costs) > 1 else None,
        "totals": add_up(trial.usage for trial in trials if trial.usage).plain(),
        "timeouts": sum(trial.timed_out for trial in trials),
        "restored": sum(bool(trial.restored) for trial in trials),
        "restored_files": sorted({name for trial in trials for name in trial.restored}),
    }


def row_of(trial: Trial, reference: bool = False) -> TrialRow:
    return {
        "task": trial.task,
        "arm": trial.arm,
        "repeat": trial.repeat,
        "passed": trial.passed,
        "seconds": trial.seconds,
        "timed_out": trial.timed_out,
        "detail": trial.detail,
        "restored": trial.restored,
        "usage": trial.usage.plain() if trial.usage else None,
        "cost_usd": trial.cost(reference),
    }

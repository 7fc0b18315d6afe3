"""A run's figures: each arm's means and spread, each task's pairs, and the verdicts."""

from dataclasses import asdict
from statistics import fmean, stdev
from typing import Any

from agentctx.core.totals import add_up
from agentctx.rig import verdict
from agentctx.rig.trials import Run, Trial

Plain = dict[str, Any]


def summarise(run: Run, held_only: bool = False) -> Plain:
    plan = run.plan
    tasks = [id for id in plan["tasks"] if id in plan["held_out"] or not held_only]
    missing: dict[str, list[str]] = plan["unavailable"]
    trials = [t for t in run.trials if t.task in tasks and t.arm not in missing]
    by_arm = {name: [t for t in trials if t.arm == name] for name in plan["arms"]}
    reference, (first, *_) = needs_reference(trials), plan["arms"]
    arms = {}
    for name, own in by_arm.items():
        arms[name] = _arm(own, reference) | {"missing": missing.get(name, [])}
        judged = asdict(compared(by_arm[first], own))
        if name in missing:
            judged |= {
                "reason": f"Not scored. It needs {'; '.join(missing[name])}.",
                "runs_needed": None,
            }
        elif name == first:
            judged = {"verdict": "baseline", "reason": ""}
        elif not plan.get("complete"):  # Stopping when the figures look good would be cheating.
            judged |= {"verdict": "inconclusive", "reason": "The run is not complete."}
            judged["runs_needed"] = max(judged["runs_needed"] or 0, len(tasks) * plan["repeats"])
        arms[name] |= judged
    return {
        "run": run.folder.name,
        **{key: plan[key] for key in ("corpus", "runner", "model", "repeats")},
        "complete": bool(plan.get("complete")),
        "held_only": held_only,
        "prices": "reference" if reference else "listed",
        "simulated": any(trial.simulated for trial in trials),
        "arms": arms,
        "tasks": [
            {
                "id": id,
                "held_out": id in plan["held_out"],
                "arms": {
                    n: _cell([t for t in own if t.task == id], reference)
                    for n, own in by_arm.items()
                },
            }
            for id in tasks
        ],
        "trials": [_trial(trial, reference) for trial in trials],
    }


def needs_reference(trials: list[Trial]) -> bool:
    """If any run has no price, all are weighed by the same stand-in."""
    return any(t.usage and (t.usage.unpriced_requests or not t.usage.cost) for t in trials)


def compared(baseline: list[Trial], arm: list[Trial]) -> verdict.Verdict:
    reference = needs_reference(baseline + arm)
    sides = (
        [verdict.Result(t.task, t.passed, t.cost(reference)) for t in s] for s in (baseline, arm)
    )
    return verdict.judge(*sides)


def _cell(trials: list[Trial], reference: bool) -> Plain:
    costs = [cost for trial in trials if (cost := trial.cost(reference)) is not None]
    return {
        "runs": len(trials),
        "passed": sum(trial.passed for trial in trials),
        "mean_cost_usd": fmean(costs) if costs else None,
        "unknown_costs": len(trials) - len(costs),
    }


def _arm(trials: list[Trial], reference: bool) -> Plain:
    """The spread is between repeats, each of which is one pass over the tasks."""
    rounds = [
        _cell([t for t in trials if t.repeat == n], reference) for n in {t.repeat for t in trials}
    ]
    rates = [each["passed"] / each["runs"] for each in rounds]
    costs = [each["mean_cost_usd"] for each in rounds if each["mean_cost_usd"] is not None]
    return _cell(trials, reference) | {
        "success_rate": fmean(trial.passed for trial in trials) if trials else None,
        "success_sd": stdev(rates) if len(rates) > 1 else None,
        "cost_sd_usd": stdev(costs) if len(costs) > 1 else None,
        "totals": add_up(trial.usage for trial in trials if trial.usage).plain(),
        "timeouts": sum(trial.timed_out for trial in trials),
        "restored": sum(bool(trial.restored) for trial in trials),
        "restored_files": sorted({name for trial in trials for name in trial.restored}),
    }


def _trial(trial: Trial, reference: bool) -> Plain:
    fields = "task arm repeat passed seconds timed_out detail restored".split()
    usage = trial.usage.plain() if trial.usage else None
    return {name: getattr(trial, name) for name in fields} | {
        "usage": usage,
        "cost_usd": trial.cost(reference),
    }

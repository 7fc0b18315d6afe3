"""`rig`: a run's plan and its verdicts, on the terminal and as a report."""

import shlex
from collections.abc import Iterator

from agentctx.api.compare import Comparison
from agentctx.api.rig import ArmSummary, Mined, Outlook, RigPlan, Summary, TrialRow, Verified
from agentctx.core.formats import count, money, percent, plural, some
from agentctx.views.blocks import Block, Gap, Heading, Line, Note, Paragraph, Table, Title
from agentctx.views.compare import compare
from agentctx.views.totals import tokens

EDITABLE = "List a file in the task's `editable` if the agent may change it."


def summary(result: Summary, each_task: bool = False) -> Iterator[Block]:
    tasks = plural(len(result["tasks"]), "held-out task" if result["held_only"] else "task")
    model = f" with {result['model']}" if result["model"] else ""
    repeats = plural(result["repeats"], "repeat")
    yield Gap()  # After the lines of the trials.
    yield Title(f"{result['corpus']}: {tasks}, {repeats}, runner {result['runner']}{model}")
    header = ["Arm", "Passed", "Success ± sd", "Cost a run ± sd", "Tokens", "Verdict"]
    yield Table(header, [[n, *_cells(arm)] for n, arm in result["arms"].items()], align="<>>>><")
    for name, arm in result["arms"].items():
        if sentences := " ".join(_verdict(arm)).strip():
            yield Gap()
            yield Paragraph(f"{name}: {sentences}")
    yield from _tasks(result) if each_task else [Gap()]
    if result["prices"] == "reference":
        yield Note(
            "The model has no known price, so costs are at reference prices: "
            "$3 a million for input, $15 for output."
        )
    else:
        yield Note("Costs are API list prices for all runs, failed ones too.")
    if result["simulated"]:
        yield Note("The model is simulated, so this shows only that the wiring works.")
    if not each_task:
        yield Note("`agentctx rig report` has each task.")


def outcome(trial: TrialRow) -> str:
    """Return the line that announces a trial as it ends."""
    detail = f" ({trial['detail']})" if trial["detail"] else ""
    if trial["restored"] and not trial["passed"]:
        detail += f". Put back: {some(trial['restored'], 5)}. {EDITABLE}"
    word = "passed" if trial["passed"] else "failed"
    return f"{trial['task']} under {trial['arm']}: {word}{detail}"


def planned(plan: RigPlan) -> Iterator[Block]:
    for id, check in plan["checks"].items():
        yield Line(f"{id}: {check['failure'] or 'its check passes, so its answer decides'}")
        yield Line(f"  Protected: {some(check['protected'], 8) or 'no file'}")
    yield Line(f"{plural(len(plan['tasks']), 'task')} can be judged. Nothing was run.")
    yield from outlook(plan)


def outlook(plan: Outlook) -> Iterator[Line]:
    for arm, needs in plan["unavailable"].items():
        yield Line(f"{arm} is not scored. It needs {'; '.join(needs)}.")
    left = plural(plan["trials_left"], "trial")
    resumed = f" of {plan['trials']:,} are left" if plan["trials_left"] < plan["trials"] else ""
    cost = f"about {money(plan['estimated_usd'])}, by {plan['estimate_basis']}"
    cap = "" if plan["max_usd"] is None else f" The run stops at {money(plan['max_usd'])}."
    yield Line(f"{left}{resumed} with the runner {plan['runner']}: {cost}.{cap}")


def observed(result: Comparison) -> list[Block]:
    return [Line("A signal, not proof: people choose when to use a tool."), Gap(), *compare(result)]


def verified(result: Verified) -> Iterator[Block]:
    proven = sum(bool(task["proven"]) for task in result["tasks"])
    yield Line(f"{proven} of {len(result['tasks'])} tasks are proven.")


def mined(result: Mined) -> Iterator[Block]:
    if result["corpus"]:
        found = plural(len(result["tasks"]), "task")
        yield Line(f"{found}. Next: agentctx rig {shlex.quote(result['corpus'])} --dry-run")
    else:
        yield Line(
            "No commit has tests that fail before it and pass after. Try --check or --commits."
        )


def _cells(arm: ArmSummary) -> list[str]:
    if not arm["runs"]:
        return ["-", "-", "-", "-", "not scored"]
    success, cost = percent(arm["success_rate"]), _cents(arm["mean_cost_usd"])
    success += "" if arm["success_sd"] is None else f" ± {arm['success_sd'] * 100:.0f}"
    cost += "" if arm["cost_sd_usd"] is None else f" ± {_cents(arm['cost_sd_usd'])[1:]}"
    known = arm["runs"] - arm["unknown_costs"]
    each = count(tokens(arm["totals"]) / known) if known else "unknown"
    return [f"{arm['passed']}/{arm['runs']}", success, cost, each, arm["verdict"]]


def _verdict(arm: ArmSummary) -> Iterator[str]:
    yield arm["reason"]
    if (interval := arm.get("interval")) and arm["cost_ratio"] and arm["total_ratio"]:
        scope = "" if arm["generalises"] else ", on these tasks only"
        ends = " to ".join(map(_change, interval))
        yield f"Cost by task: {_change(arm['cost_ratio'])} (97% interval {ends}{scope})."
        yield f"In all: {_change(arm['total_ratio'])}."
    if needed := arm.get("runs_needed"):
        yield f"It would take about {needed:,} runs an arm to tell."
    if arm["restored"]:
        runs, names = plural(arm["restored"], "run"), some(arm["restored_files"], 5)
        yield f"Put back before judging, in {runs}: {names}. {EDITABLE}"
    if arm["timeouts"]:
        yield f"{plural(arm['timeouts'], 'run')} ran out of time."


def _tasks(result: Summary) -> list[Block]:
    names, rows = [name for name, arm in result["arms"].items() if arm["runs"]], []
    for task in result["tasks"]:
        cells = [task["arms"][name] for name in names]
        row = [f"{task['id']} (held out)" if task["held_out"] else task["id"]]
        for cell in cells:
            cost, base = cell["mean_cost_usd"], cells[0]["mean_cost_usd"]
            paired = f" ({_change(cost / base)})" if cost and base and cell is not cells[0] else ""
            row += [f"{cell['passed']}/{cell['runs']}", _cents(cost) + paired]
        rows.append(row)
    header = ["Task", *(label for name in names for label in (name, "Cost"))]
    return [Heading("Task by task"), Table(header, rows)]


def _cents(usd: float | None) -> str:
    """Return dollars, with four decimals below one: a run may cost less than a cent."""
    return "unknown" if usd is None else f"${usd:,.2f}" if usd >= 1 else f"${usd:.4f}"


def _change(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio - 1:+.0%}"

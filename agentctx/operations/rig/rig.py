"""`rig`, `rig report` and `rig verify`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from agentctx.api import rig as api
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.models.protocol import OverBudget
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts
from agentctx.operations.reading import policy_choice
from agentctx.operations.rig.preparation import Preparation, load, staged
from agentctx.reading.policy import SHIPPED
from agentctx.rig import arms, summary, task_validation, trials
from agentctx.rig.arms import Arm
from agentctx.rig.corpus import Corpus, selected


@handles(api.RIG)
def rig(context: Context, asked: api.RigParams) -> api.Summary:
    corpus = load(context, asked.run.corpus)
    with _prepared(context, asked, corpus) as (ready, sides), ready.refereed() as referee:
        try:
            referee.play(ready.tasks, sides, asked.run.repeats)
            referee.run.update(complete=True)
        except OverBudget:
            referee.run.update(complete=False)
    resumed = bool(ready.earlier)
    return summary.summarise(referee.run) | {"spent_usd": referee.spent, "resumed": resumed}


@handles(api.RIG_PLAN)
def rig_plan(context: Context, asked: api.RigParams) -> api.RigPlan:
    corpus = load(context, asked.run.corpus)
    with _prepared(context, asked, corpus) as (ready, sides):
        return {
            **ready.outlook,
            "repeats": asked.run.repeats,
            "tasks": list(ready.starts),
            "held_out": sorted(corpus.held_out),
            "arms": {n: {"missing": ready.subject["unavailable"].get(n, [])} for n in sides},
            "checks": {
                id: {"failure": start.failure, "protected": list(start.protected)}
                for id, start in ready.starts.items()
                if start.failure or start.protected
            },
        }


@handles(api.RIG_REPORT)
def rig_report(context: Context, asked: api.ReportParams) -> api.Summary:
    return summary.summarise(trials.find(context.folders, asked.run), asked.held_only)


@handles(api.RIG_VERIFY)
def rig_verify(context: Context, asked: api.RunParams) -> api.Verified:
    corpus, rows = load(context, asked.corpus), []
    with staged(context, corpus.folder, corpus.hidden) as stage:
        stage.release(corpus.tasks[0])  # Or a failed download would be every task's fault.
        for task in corpus.tasks:
            proven, why = task_validation.proof(task, stage, asked.means.check_seconds)
            is_held_out = task.id in corpus.held_out
            rows.append(api.Proof(id=task.id, proven=proven, why=why, held_out=is_held_out))
            asked.say(f"{task.id}: {why}")
    is_ok = all(row["proven"] is not False for row in rows)
    return {"corpus": asked.corpus, "tasks": rows, "ok": is_ok}


@contextmanager
def _prepared(
    context: Context, asked: api.RigParams, corpus: Corpus
) -> Iterator[tuple[Preparation, dict[str, Arm]]]:
    tasks, sides = selected(corpus, asked.tier, asked.tasks), _arms(context, corpus, asked)
    runner, repeats = asked.run.means.runner, asked.run.repeats
    missing = {name: needs for name, arm in sides.items() if (needs := arms.missing(arm, runner))}
    if (reference := next(iter(sides))) in missing:
        raise AgentctxError(
            f"Nothing was run, as {reference}, which the other arms are compared with, needs "
            f"{'; '.join(missing[reference])}. Provide that, or add baseline to --arms."
        )
    with staged(context, corpus.folder, corpus.hidden) as stage:
        ready = Preparation(context, asked.run, corpus, stage, tasks)
        ready.subject["unavailable"] = missing
        ready.models |= {arm.model for arm in sides.values() if arm.model}
        details = trials.Details(
            arms=[*sides], tasks=[*ready.starts], held_out=sorted(corpus.held_out), repeats=repeats
        )
        count = len(tasks) * repeats * (len(sides) - len(missing))
        ready.plan(details, [sides, repeats], count, asked.fresh)
        if ready.earlier and (lost := missing.keys() & {t.arm for t in ready.earlier.trials}):
            raise AgentctxError(
                f"To resume, {min(lost)} needs {'; '.join(missing[min(lost)])}. Provide that, or "
                "add --fresh."
            )
        yield ready, sides


def _arms(context: Context, corpus: Corpus, asked: api.RigParams) -> dict[str, Arm]:
    """Return the arms, each with its policy's text in place of the policy's name."""
    file = Path(context.caller.absolute(asked.arms_file)) if asked.arms_file else None
    found = arms.resolve(asked.arms, corpus.arms, file)
    policies = {
        name: arm.policy if arm.policy in SHIPPED else str(corpus.folder / arm.policy)
        for name, arm in found.items()
        if arm.policy
    }
    if asked.policy:
        if "readers" not in found:
            raise UsageError("--policy is for the readers arm. Add readers to --arms.")
        policies["readers"] = asked.policy
    for name, policy in policies.items():
        text = policy_choice.chosen(checkouts.workspace(context), policy).text
        found[name] = replace(found[name], policy=text)
    return found

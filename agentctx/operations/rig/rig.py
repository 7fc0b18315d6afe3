"""Running the rig, and what goes with that. These always run in the caller's own process."""

import hashlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from agentctx.core import locks, rig_phrases
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.models.protocol import OverBudget
from agentctx.operations.base import Context, Result
from agentctx.operations.context import checkouts, model_features
from agentctx.operations.reading import policy_choice
from agentctx.reading.policy import SHIPPED
from agentctx.rig import arms as arming
from agentctx.rig import corpus as corpora
from agentctx.rig import reports, scratch, summary, task_validation, trials
from agentctx.rig.arms import Arm
from agentctx.rig.corpus import Corpus, Task
from agentctx.rig.referee import GUESS, Referee
from agentctx.rig.runners import RUNNERS, builtin
from agentctx.rig.runners.runner import Means
from agentctx.rig.staging import Stage
from agentctx.rig.task_validation import Start
from agentctx.rig.trials import Run, Trial

LEAST_BUDGET = 5.0  # Dollars, so that a guess does not stop the first trial of a short run.

Say = Callable[[str], None]
Consent = Callable[[Result], None]  # Is shown the plan, and raises to refuse it.


class Vetted(NamedTuple):
    identity: str  # What a run has to share to be resumed.
    starts: dict[str, Start]


def rig(
    context: Context,
    corpus: str,
    means: Means,
    arms: str = "baseline,readers",
    repeats: int = 3,
    max_usd: float | None = None,
    tier: str = "",
    tasks: str = "",
    arms_file: str | None = None,
    dry_run: bool = False,
    fresh: bool = False,
    say: Say = print,
    consent: Consent = lambda plan: None,
    policy: str | None = None,
) -> Result:
    loaded = load(context, corpus)
    chosen = corpora.selected(loaded, tier, tasks)
    sides = _arms(context, loaded, arms, arms_file)
    if policy:
        if "readers" not in sides:
            raise UsageError("--policy is for the readers arm. Add readers to --arms.")
        text = policy_choice.chosen(checkouts.workspace(context), policy).text
        sides["readers"] = replace(sides["readers"], policy=text)
    missing = {
        name: needs for name, arm in sides.items() if (needs := arming.missing(arm, means.runner))
    }
    if (reference := next(iter(sides))) in missing:
        raise AgentctxError(
            f"Nothing was run, as {reference}, which the other arms are compared with, needs "
            f"{'; '.join(missing[reference])}. Provide that, or add baseline to --arms."
        )
    with staged(context, loaded.folder, loaded.hidden) as stage:
        identity, starts = vetted(context, chosen, stage, means, [sides, repeats])
        plan = described(loaded, means) | {"repeats": repeats}
        plan |= {"arms": list(sides), "tasks": [task.id for task in chosen]}
        earlier = None if fresh else resumable(context, identity, plan, say)
        if earlier and (lost := missing.keys() & {trial.arm for trial in earlier.trials}):
            raise AgentctxError(
                f"To resume, {min(lost)} needs {'; '.join(missing[min(lost)])}. Provide that, or "
                "add --fresh."
            )
        plan |= {"held_out": sorted(loaded.held_out), "unavailable": missing}
        count = len(chosen) * repeats * (len(sides) - len(missing))
        outlook = plan | estimate(context, plan, count, earlier)
        outlook["max_usd"] = max_usd = budget(context, max_usd, means, outlook, earlier)
        if dry_run:
            named = {name: {"missing": missing.get(name, [])} for name in sides}
            checks = {
                id: {"failure": start.failure, "protected": list(start.protected)}
                for id, start in starts.items()
                if start.failure or start.protected
            }
            return outlook | {"arms": named, "checks": checks, "dry_run": True}
        consent(outlook)
        run = trials.begun(context.folders, identity, plan, fresh)
        with refereed(context, stage, starts, means, run, max_usd, say) as referee:
            referee.unavailable |= missing
            try:
                referee.play(chosen, sides, repeats)
                run.update(complete=True, unavailable=referee.unavailable)
            except OverBudget:
                run.update(unavailable=referee.unavailable)
    return summary.summarise(run) | {"spent_usd": referee.spent, "resumed": bool(earlier)}


def rig_report(
    context: Context, run: str | None = None, held_only: bool = False, form: str = ""
) -> Result:
    result = summary.summarise(trials.find(context.folders, run), held_only)
    render = reports.as_html if form == "html" else reports.as_markdown
    return result | {"document": render(result)} if form else result


def rig_verify(context: Context, corpus: str, seconds: float = 300, say: Say = print) -> Result:
    loaded, rows = load(context, corpus), []
    with staged(context, loaded.folder, loaded.hidden) as stage:
        stage.release(loaded.tasks[0])  # Or a failed download would be every task's fault.
        for task in loaded.tasks:
            proven, why = task_validation.proof(task, stage, seconds)
            rows.append(
                {
                    "id": task.id,
                    "proven": proven,
                    "why": why,
                    "held_out": task.id in loaded.held_out,
                }
            )
            say(f"{task.id}: {why}")
    return {"corpus": corpus, "tasks": rows, "ok": all(row["proven"] is not False for row in rows)}


def load(context: Context, corpus: str) -> Corpus:
    return corpora.load(corpus, Path(context.caller.absolute(corpus)))


@contextmanager
def staged(context: Context, folder: Path, hidden: Sequence[Path] = ()) -> Iterator[Stage]:
    """Being told to end unwinds as Ctrl-C does, so that agents and workspaces go too.

    Ctrl-Z is refused, as the agent would go on spending with nobody to stop it.
    """

    def end(number: int, frame: object) -> None:
        sys.exit(128 + number)

    def refuse(number: int, frame: object) -> None:
        os.write(2, b"The rig cannot be suspended. Ctrl-C stops it; the same command resumes.\n")

    scratch.remove_abandoned()
    with ExitStack() as stack:
        made = stack.enter_context(scratch.folder("rig"))
        for number, handler in (
            (signal.SIGTERM, end),
            (signal.SIGHUP, end),
            (signal.SIGTSTP, refuse),
        ):
            is_main = threading.current_thread() is threading.main_thread()
            if is_main and signal.getsignal(number) is signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.SIG_DFL)
                signal.signal(number, handler)
        yield Stage(folder, made, context.folders.cache, context.caller.is_offline(), hidden)


def vetted(context: Context, tasks: list[Task], stage: Stage, means: Means, more: object) -> Vetted:
    """Refuses what cannot be run or judged."""
    if lack := RUNNERS[means.runner].lacks(means, model_features.setup(context)):
        raise (UsageError if means.runner == "command" else AgentctxError)(lack)
    stage.release(tasks[0])
    starts = {task.id: task_validation.start(task, stage, means.check_seconds) for task in tasks}
    faults = [f"  {id}: {start.fault}" for id, start in starts.items() if start.fault]
    if faults:
        remedy = "Correct them, or choose the others with --tasks."
        raise AgentctxError(
            "\n".join(["Nothing was run, as these tasks are refused:", *faults, remedy])
        )
    return Vetted(_digest([tasks, [*map(stage.fingerprint, tasks)], means, more]), starts)


def described(corpus: Corpus, means: Means) -> Result:
    """The start of a run's plan. A command may hold a key, so only a digest of it is kept."""
    return {
        "corpus": corpus.name,
        "runner": means.runner,
        "model": means.model,
        "corpus_id": _digest(corpus.file.resolve()),
        "agent_id": _digest([means.runner, means.model, means.command]),
    }


def resumable(context: Context, identity: str, plan: Result, say: Say) -> Run | None:
    """Says so if the last run of this kind is unfinished, and is not the one."""
    if earlier := trials.unfinished(context.folders, identity):
        return earlier
    alike = _alike(trials.saved(context.folders), plan, "corpus_id", "arms")
    if alike and alike[0].trials and not alike[0].plan.get("complete"):
        say(
            f"The unfinished run {alike[0].folder.name} is not resumed, as its tasks, agent, "
            "repeats, timeouts or other settings differ. Give the same ones to resume it."
        )
    return None


def estimate(context: Context, plan: Result, count: int, earlier: Run | None) -> Result:
    runs = _alike(trials.saved(context.folders), plan, "agent_id")
    own = _costs(_alike(runs, plan, "corpus_id"))
    costs = own or _costs(runs)
    left = max(0, count - (len(earlier.trials) if earlier else 0))
    basis = f"the mean of your {len(costs)} earlier trials{'' if own else ' on other corpora'}"
    each = fmean(costs) if costs else GUESS
    return {
        "trials": count,
        "trials_left": left,
        "estimated_usd": left * each,
        "estimate_basis": basis if costs else f"a guess of ${GUESS:.2f} a trial",
    }


def budget(
    context: Context, given: float | None, means: Means, outlook: Result, earlier: Run | None
) -> float | None:
    """Return the run's limit in dollars. Whoever agrees to an estimate does not agree to any cost.

    Nobody is asked about a command of their own, and a local model costs nothing.
    """
    is_free = means.runner == "builtin" and builtin.is_free(means, model_features.setup(context))
    if given is not None or means.runner == "command" or is_free:
        return given
    allowed: float = max(LEAST_BUDGET, 2 * outlook["estimated_usd"])
    return allowed + (earlier.spent(GUESS) if earlier else 0)


@contextmanager
def refereed(
    context: Context,
    stage: Stage,
    starts: dict[str, Start],
    means: Means,
    run: Run,
    max_usd: float | None,
    say: Say,
) -> Iterator[Referee]:
    def announce(trial: Trial) -> None:
        outcome = "passed" if trial.passed else "failed"
        detail = f" ({trial.detail})" if trial.detail else ""
        if trial.restored and not trial.passed:
            detail += f". Put back: {rig_phrases.some(trial.restored)}. {rig_phrases.EDITABLE}"
        say(f"{len(run.trials)}. {trial.task} under {trial.arm}: {outcome}{detail}")

    with locks.opened(run.folder / "lock") as lock:
        if not lock.acquire():
            raise AgentctxError(
                f"The run {run.folder.name} is under way. Wait for it, or add --fresh."
            )
        yield Referee(stage, starts, means, model_features.setup(context), run, max_usd, announce)


def _alike(runs: list[Run], plan: Result, *keys: str) -> list[Run]:
    return [run for run in runs if all(run.plan.get(key) == plan.get(key) for key in keys)]


def _costs(runs: list[Run]) -> list[float]:
    return [cost for run in runs for trial in run.trials if (cost := trial.cost()) is not None]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:12]


def _arms(context: Context, corpus: Corpus, names: str, file: str | None) -> dict[str, Arm]:
    """An arm names its policy; from here on it holds the policy's text."""
    found = arming.resolve(
        names, corpus.arms, Path(context.caller.absolute(file)) if file else None
    )
    for name, arm in found.items():
        if arm.policy:
            given = arm.policy if arm.policy in SHIPPED else str(corpus.folder / arm.policy)
            found[name] = replace(
                arm, policy=policy_choice.chosen(checkouts.workspace(context), given).text
            )
    return found

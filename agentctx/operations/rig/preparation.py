"""What `rig` and `improve` do before the first trial: check the tasks, and estimate the cost."""

import hashlib
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean

from agentctx.api.base import Reply
from agentctx.api.rig import Outlook, RunParams, Subject
from agentctx.core import locks
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations.base import Context
from agentctx.operations.context import model_features
from agentctx.rig import corpus as corpora
from agentctx.rig import scratch, summary, task_validation, trials
from agentctx.rig.corpus import Corpus, Task
from agentctx.rig.referee import GUESS, Referee
from agentctx.rig.runners import RUNNERS, builtin
from agentctx.rig.staging import Stage
from agentctx.rig.trials import Details, Plan, Run, Trial
from agentctx.views import rig as views

LEAST_BUDGET = 5.0  # Dollars, so that a guess does not stop the first trial of a short run.


def load(context: Context, corpus: str) -> Corpus:
    return corpora.load(corpus, Path(context.caller.absolute(corpus)))


@contextmanager
def staged(context: Context, folder: Path, hidden: Sequence[Path] = ()) -> Iterator[Stage]:
    """Yield a stage. A signal to end unwinds as Ctrl-C does, so agents and workspaces go too.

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


class Preparation:
    """A run whose tasks can all be run and judged, and which has not begun."""

    def __init__(
        self, context: Context, asked: RunParams, corpus: Corpus, stage: Stage, tasks: list[Task]
    ) -> None:
        self._folders, self._setup = context.folders, model_features.setup(context)
        self._asked, self._stage, self.tasks, means = asked, stage, tasks, asked.means
        if lack := RUNNERS[means.runner].lacks(means, self._setup):
            raise (UsageError if means.runner == "command" else AgentctxError)(lack)
        stage.release(tasks[0])
        self.starts = {t.id: task_validation.start(t, stage, means.check_seconds) for t in tasks}
        if faults := [f"  {id}: {start.fault}" for id, start in self.starts.items() if start.fault]:
            remedy = "Correct them, or choose the others with --tasks."
            raise AgentctxError(
                "\n".join(["Nothing was run, as these tasks are refused:", *faults, remedy])
            )
        self.subject: Subject = {
            "corpus": corpus.name,
            "runner": means.runner,
            "model": means.model,
            "corpus_id": _digest(corpus.file.resolve()),
            "agent_id": _digest([means.runner, means.model, means.command]),
            "unavailable": {},
        }
        self.models = {means.model}  # An arm may name another.

    def plan(self, details: Details, settings: object, count: int, fresh: bool = False) -> None:
        """Find the run to resume, and work out the cost of the `count` trials that are left.

        An unfinished run is resumed only if its tasks, agent and `settings` are the same.
        """
        files = [*map(self._stage.fingerprint, self.tasks)]
        self._identity = _digest([self.tasks, files, self._asked.means, settings])
        self._plan: Plan = {**self.subject, **details}
        saved, self._fresh = trials.saved(self._folders), fresh
        self.earlier = None if fresh else self._resumable(saved)
        runs = self._alike(saved, "agent_id")
        own = _costs(self._alike(runs, "corpus_id"))
        costs = own or _costs(runs)
        left = max(0, count - (len(self.earlier.trials) if self.earlier else 0))
        basis = f"the mean of your {len(costs)} earlier trials{'' if own else ' on other corpora'}"
        estimate = left * (fmean(costs) if costs else GUESS)
        self.outlook: Outlook = {
            **Reply(),
            **self.subject,
            "trials": count,
            "trials_left": left,
            "estimated_usd": estimate,
            "estimate_basis": basis if costs else f"a guess of ${GUESS:.2f} a trial",
            "max_usd": self._budget(estimate),
            "dry_run": True,
        }

    @contextmanager
    def refereed(self) -> Iterator[Referee]:
        """Ask for consent, begin or resume the run, and yield its referee."""
        self._asked.consent(self.outlook)
        run = None if self._fresh else self._unfinished()  # Read again, as time has passed.
        run = run or trials.begun(self._folders, self._identity, self._plan)
        run.plan["unavailable"] = dict(self.subject["unavailable"])

        def announce(trial: Trial) -> None:
            self._asked.say(f"{len(run.trials)}. {views.outcome(summary.row_of(trial))}")

        with locks.opened(run.folder / "lock") as lock:
            if not lock.acquire():
                raise AgentctxError(
                    f"The run {run.folder.name} is under way. Wait for it, or add --fresh."
                )
            means, max_usd = self._asked.means, self.outlook["max_usd"]
            yield Referee(self._stage, self.starts, means, self._setup, run, max_usd, announce)

    def _unfinished(self) -> Run | None:
        latest = trials.saved(self._folders, f"*-{self._identity}")[:1]
        return next((run for run in latest if not run.plan.get("complete")), None)

    def _resumable(self, saved: list[Run]) -> Run | None:
        """Return the run to resume. Tell the user of a similar one that cannot be resumed."""
        if earlier := self._unfinished():
            return earlier
        alike = self._alike(saved, "corpus_id", "arms")
        if alike and alike[0].trials and not alike[0].plan.get("complete"):
            self._asked.say(
                f"The unfinished run {alike[0].folder.name} is not resumed, as its tasks, agent, "
                "repeats, timeouts or other settings differ. Give the same ones to resume it."
            )
        return None

    def _budget(self, estimate: float) -> float | None:
        """Return the limit in dollars. Whoever agrees to an estimate does not agree to any cost.

        Nobody is asked about a command of their own, and a local model costs nothing.
        """
        given, means = self._asked.max_usd, self._asked.means
        is_free = means.runner == "builtin" and all(
            builtin.is_free(means._replace(model=model), self._setup) for model in self.models
        )
        if given is not None or means.runner == "command" or is_free:
            return given
        return max(LEAST_BUDGET, 2 * estimate) + (self.earlier.spent(GUESS) if self.earlier else 0)

    def _alike(self, runs: list[Run], *keys: str) -> list[Run]:
        return [r for r in runs if all(r.plan.get(key) == self._plan.get(key) for key in keys)]


def _costs(runs: list[Run]) -> list[float]:
    return [cost for run in runs for trial in run.trials if (cost := trial.cost()) is not None]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:12]

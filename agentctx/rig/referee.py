"""Runs trials: each task under each arm, several times, in fresh workspaces and shuffled order."""

import os
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from agentctx.api.rig import Means
from agentctx.core import processes
from agentctx.core.errors import AgentctxError
from agentctx.core.masking import masked
from agentctx.core.projects import storable
from agentctx.models.access import Setup
from agentctx.models.protocol import OverBudget
from agentctx.rig import arm_setup, oracle, scratch
from agentctx.rig.arms import Arm
from agentctx.rig.corpus import Task
from agentctx.rig.runners import RUNNERS
from agentctx.rig.runners.runner import Assignment
from agentctx.rig.staging import Stage
from agentctx.rig.task_validation import Start
from agentctx.rig.trials import Reading, Run, Trial
from agentctx.store import database, reader_calls
from agentctx.store.queries import Scope

GUESS = 0.30  # Dollars for a trial, until one has been measured.


@dataclass
class Referee:
    stage: Stage
    starts: dict[str, Start]  # By task.
    means: Means
    setup: Setup
    run: Run
    max_usd: float | None
    announce: Callable[[Trial], None]

    @property
    def spent(self) -> float:
        return self.run.spent(GUESS)

    def play(self, tasks: list[Task], arms: dict[str, Arm], repeats: int) -> list[Trial]:
        """Run the trials that the run lacks, and return all. Raise OverBudget at the budget."""
        done = {(trial.task, trial.arm, trial.repeat) for trial in self.run.trials}
        for task, name, repeat in order(tasks, list(arms), repeats, self.run.folder.name):
            if (task.id, name, repeat) in done or name in self.run.plan["unavailable"]:
                continue
            next_cost = self.run.usual_cost(GUESS) if self.run.trials else 0
            if self.max_usd is not None and (
                self.spent + next_cost > self.max_usd or self.spent >= self.max_usd
            ):
                raise OverBudget("The next trial would pass the budget.")
            try:
                self.run.add(trial := self._trial(task, name, arms[name], repeat))
                self.announce(trial)
            except arm_setup.Unavailable as need:
                if name == next(iter(arms)) or any(t.arm == name for t in self.run.trials):
                    raise AgentctxError(
                        f"Stopped at the task {task.id}, where {name} needs {need}. All trials so "
                        "far are saved, and the same command resumes."
                    ) from None
                self.run.plan["unavailable"][name] = [str(need)]
        ids = {task.id for task in tasks}
        return [
            t for t in self.run.trials if t.task in ids and t.arm in arms and t.repeat < repeats
        ]

    def _trial(self, task: Task, name: str, arm: Arm, repeat: int) -> Trial:
        # Not within the stage, so that no path from the workspace leads to a solved copy.
        with scratch.folder("trial") as folder:
            job = Assignment(
                task.request, folder / "work", folder / "private", {}, self.means, self.setup
            )
            job.private.mkdir()
            attempt = os.urandom(6).hex()
            job.charge = partial(self.run.charge, attempt)
            job.allowance = None if self.max_usd is None else self.max_usd - self.spent
            job.env = processes.inherited() | {"AGENTCTX_ARM": name, "AGENTCTX_TASK": task.id}
            job.env |= {"AGENTCTX_REPEAT": str(repeat), "AGENTCTX_AUDIT_DB": str(job.store)}
            self.stage.workspace(task, job.work)
            runner = RUNNERS[self.means.runner]
            with arm_setup.set_up(arm, job, runner.INSTRUCTIONS):
                started = time.monotonic()
                outcome = runner.run(job)
                seconds = round(time.monotonic() - started, 2)
            judged = oracle.Judgement(False, "the agent ran out of time")
            if not outcome.timed_out:
                limit, expected = self.means.check_seconds, self.starts[task.id].expected
                judged = oracle.judge(task, self.stage, job.work, outcome.reply, limit, expected)
            return Trial(
                task=task.id,
                arm=name,
                repeat=repeat,
                passed=judged.passed,
                usage=outcome.usage,
                seconds=seconds,
                timed_out=outcome.timed_out,
                detail=storable(masked("; ".join(filter(None, [outcome.remark, judged.detail])))),
                restored=[*map(storable, judged.restored[:20])],
                simulated=outcome.simulated,
                readings=_readings(job),
                attempt=attempt,
            )


def order(
    tasks: list[Task], arms: list[str], repeats: int, seed: str
) -> list[tuple[Task, str, int]]:
    """Return the trials shuffled. A task's arms stay together, so a stopped run is paired."""
    shuffler, found = random.Random(seed), []
    for repeat in range(repeats):
        for task in shuffler.sample(tasks, len(tasks)):
            found += [(task, name, repeat) for name in shuffler.sample(arms, len(arms))]
    return found


def _readings(job: Assignment) -> list[Reading]:
    if not job.store.exists():
        return []
    with database.opened(job.store) as db:
        found = (call for call in reader_calls.within(db, Scope()) if call.tool == "read")
        return [Reading(c.path.removeprefix(f"{job.work}/"), c.strategy, c.returned) for c in found]

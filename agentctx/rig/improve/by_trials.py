"""Judges policies by running a corpus under them."""

import hashlib
from collections import Counter

from agentctx.api.improve import Effect
from agentctx.reading.policy import Policy
from agentctx.rig import summary
from agentctx.rig.arms import Arm, resolve
from agentctx.rig.corpus import Task
from agentctx.rig.improve.loop import Diagnosis, hot_spots
from agentctx.rig.referee import Referee
from agentctx.rig.trials import Trial


class ByTrials:
    measure = "success"

    def __init__(
        self, referee: Referee, training: list[Task], held_out: list[Task], repeats: int
    ) -> None:
        self._referee, self._repeats = referee, repeats
        self._tasks = {False: training, True: held_out}
        self._instructions = resolve("readers", {}, None)["readers"].instructions

    def diagnose(self, policy: Policy) -> Diagnosis:
        (trials,) = self._played([policy], held_out=False)
        spots = hot_spots(reading for trial in trials for reading in trial.readings)
        failed = Counter(trial.task for trial in trials if not trial.passed)
        return Diagnosis(
            spots, [f"{task}, {times} of {self._repeats} runs" for task, times in failed.items()]
        )

    def compare(self, old: Policy, new: Policy, held_out: bool) -> Effect:
        judged = summary.compared(*self._played([old, new], held_out))
        ratios = [ratio for ratio in (judged["cost_ratio"], judged["total_ratio"]) if ratio]
        doubt = f"the referee's verdict is {judged['verdict']}: {judged['reason'].rstrip('.')}"
        return {
            "gain": 1 - max(ratios) if ratios else None,
            "success_change": judged["success_change"] or 0,
            "doubt": "" if judged["verdict"] == "better" else doubt,
        }

    def _played(self, policies: list[Policy], held_out: bool) -> list[list[Trial]]:
        """Return each policy's trials. They are kept under its hash, so none is run twice."""
        texts = [policy.as_yaml() for policy in policies]
        names = [f"policy-{hashlib.sha256(text.encode()).hexdigest()[:8]}" for text in texts]
        arms = {
            n: Arm(instructions=self._instructions, policy=t)
            for n, t in zip(names, texts, strict=True)
        }
        trials = self._referee.play(self._tasks[held_out], arms, self._repeats)
        return [[trial for trial in trials if trial.arm == name] for name in names]

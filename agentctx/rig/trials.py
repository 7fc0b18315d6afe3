"""A run's trials on disk. Each is saved as it ends, so a run can be stopped and taken up again."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import TypedDict, Unpack

import msgspec
from msgspec import Struct

from agentctx.api.improve import Round
from agentctx.api.rig import Subject
from agentctx.core.errors import UsageError
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, make_private
from agentctx.core.rates import Rates
from agentctx.core.totals import Totals, dollars

# For a model with no known price. Only the proportions matter, and these are common ones.
REFERENCE = Rates(3_000_000, 300_000, 3_750_000, 6_000_000, 15_000_000)


class Reading(Struct, array_like=True):
    path: str
    strategy: str
    characters: int


class Trial(Struct):
    task: str
    arm: str
    repeat: int
    passed: bool
    usage: Totals | None
    seconds: float = 0
    timed_out: bool = False
    detail: str = ""
    restored: list[str] = []
    simulated: bool = False
    readings: list[Reading] = []
    attempt: str = ""

    def cost(self, by_reference: bool = False) -> float | None:
        return None if self.usage is None else cost_of(self.usage, by_reference)


def cost_of(usage: Totals, by_reference: bool = False) -> float:
    """Return the cost in dollars, at the reference prices where there are no others."""
    listed = usage.cost and not (by_reference or usage.unpriced_requests)
    return dollars(usage.cost if listed else REFERENCE.cost(usage))


class Details(TypedDict, total=False):
    arms: list[str]  # These four are for `rig`,
    tasks: list[str]
    held_out: list[str]
    repeats: int
    rounds: list[Round]  # and this is for `improve`.
    began: float
    complete: bool
    attempts: dict[str, float | None]  # Dollars, for each trial that has not ended.


class Plan(Subject, Details):
    """A run's `plan.json`."""


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.plan: Plan = json.loads((folder / "plan.json").read_bytes())
        self.trials: list[Trial] = []
        with suppress(FileNotFoundError):
            for line in (folder / "trials.jsonl").read_bytes().splitlines():
                with suppress(ValueError):  # The last may have been cut short.
                    self.trials.append(msgspec.json.decode(line, type=Trial))

    def add(self, trial: Trial) -> None:
        self.trials.append(trial)
        with (self.folder / "trials.jsonl").open("ab") as file:
            file.write(b"\n" + msgspec.json.encode(trial))
            file.flush()
            os.fsync(file.fileno())

    def spent(self, guess: float) -> float:
        """Return the dollars spent, also on interrupted trials. An unknown cost is a usual one."""
        costs = [*map(Trial.cost, self.trials), *self._unfinished_attempts().values()]
        usual = self.usual_cost(guess)
        return sum(usual if cost is None else cost for cost in costs)

    def usual_cost(self, guess: float) -> float:
        """Return the mean cost of a trial, or the guess while none is known."""
        known = [cost for trial in self.trials if (cost := trial.cost()) is not None]
        return fmean(known) if known else guess

    def _unfinished_attempts(self) -> dict[str, float | None]:
        """Return what each attempt that has not become a trial has cost, where that is known."""
        finished = {trial.attempt for trial in self.trials}
        return {id: usd for id, usd in self.plan.get("attempts", {}).items() if id not in finished}

    def charge(self, attempt: str, usd: float | None) -> None:
        """Save what an attempt has cost so far, so that it counts however it ends."""
        if self.plan.get("attempts", {}).get(attempt, -1) != usd:
            self.update(attempts=self._unfinished_attempts() | {attempt: usd})

    def update(self, **details: Unpack[Details]) -> None:
        self.plan = {**self.plan, **details}
        write_atomically(self.folder / "plan.json", json.dumps(self.plan).encode(), 0o600)


def begun(folders: Folders, identity: str, plan: Plan) -> Run:
    """Return a new run, with its plan saved."""
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}-{identity}"
    make_private(folders.data)
    make_private(folder := folders.data / "rig" / name)
    text = json.dumps(plan | {"began": time.time()})
    write_atomically(folder / "plan.json", text.encode(), 0o600)
    return Run(folder)


def saved(folders: Folders, pattern: str = "*") -> list[Run]:
    """Return the saved runs whose folders match the pattern, the latest first."""
    found = []
    for folder in (folders.data / "rig").glob(pattern):
        with suppress(OSError, ValueError):
            found.append(Run(folder))
    return sorted(found, key=lambda run: -run.plan["began"])


def find(folders: Folders, name: str | None) -> Run:
    runs = (run for run in saved(folders) if "arms" in run.plan)
    if found := next((r for r in runs if r.folder.name.startswith(Path(name or "").name)), None):
        return found
    raise UsageError(
        f"There is no run{f' called {name}' if name else ''} in {folders.data / 'rig'}. "
        "Make one with `agentctx rig CORPUS`."
    )

"""What instructions cost one agent's sessions in one project, and what moving some would save."""

from collections.abc import Sequence
from functools import cached_property
from math import ceil
from statistics import median
from typing import NamedTuple

from agentctx.advice.instructions.paths import covering
from agentctx.advice.present import LATEST
from agentctx.advice.profiles import Profile
from agentctx.advice.replays import Project, Replays
from agentctx.audit.whatif.cuts import LOW_END
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core.memo import Memo

_touching: Memo[list[int]] = Memo(1000)


class Shift(NamedTuple):
    """What moving text does to an average session."""

    trimmed: float  # Tokens that it no longer starts with.
    reloaded: float  # Tokens that it loads after all.
    reads: float  # Requests that fetch those.


def scenario_of(shifts: Sequence[Shift]) -> Scenario:
    trimmed, reloaded, reads = map(sum, zip(*shifts, strict=True))
    if trimmed <= LOW_END * reloaded:  # A replay reloads no more than it has trimmed.
        return Scenario(
            trim_startup=round(trimmed - LOW_END * reloaded), trim_reads=round(reads, 3)
        )
    share = round(reloaded / trimmed, 3)
    return Scenario(trim_startup=round(trimmed), trim_reloaded=share, trim_reads=round(reads, 3))


class Sessions:
    def __init__(self, replays: Replays, project: Project) -> None:
        self.replays, self._project = replays, project
        self.profiles = project.history.profiles
        self._touched = [each.touched for each in self.profiles]

    def touching(self, paths: Sequence[str]) -> list[Profile]:
        """Return the sessions that touched any of the paths."""

        def numbers() -> list[int]:
            every = {path for each in self._touched for path in each}
            covered = set(filter(covering(paths), every))
            return [n for n, each in enumerate(self._touched) if not covered.isdisjoint(each)]

        key = self.replays.agent.key, self._project.history.project, tuple(paths)
        return [self.profiles[number] for number in _touching.get(key, numbers, self._touched)]

    def shift(self, trimmed: float, tokens: int, triggers: Sequence[str], least: float) -> Shift:
        """Long sessions touch more and cost more, so each counts by its length.

        Even files that no session has touched yet are taken to be needed by the share `least`.
        """
        touching = self.touching(triggers)
        weight = sum(each.turns for each in touching) / sum(each.turns for each in self.profiles)
        # In whole percent, or each new request would make a new scenario, to be replayed afresh.
        share = ceil(round(100 * max(weight, len(touching) / len(self.profiles), least), 6)) / 100
        return Shift(trimmed, share * tokens, share)

    def token_price(self, tokens: int) -> float:
        """Return the picodollars that each of this many tokens of the startup context costs."""
        return max(0, self._saved(Scenario(trim_startup=tokens))) / tokens if tokens else 0

    def low_saving(self, shift: Shift, token_price: float) -> float:
        """Return about what a replay would give, without making one for each section."""
        kept = shift.trimmed - LOW_END * shift.reloaded
        return kept * token_price - LOW_END * shift.reads * self._read_price

    def usual_start(self) -> tuple[int, int]:
        """Return the latest sessions' tokens of startup context, and characters of instructions."""
        latest = self.profiles[-LATEST:]
        return round(median(each.startup for each in latest)), latest[-1].instructed

    @cached_property
    def _read_price(self) -> int:
        return -self._saved(Scenario(trim_reads=1))

    def _saved(self, scenario: Scenario) -> int:
        history, baseline = self._project.history, self._project.baseline
        old, new = (
            history.outcome(s, self.replays.habits) for s in (baseline, baseline.plus(scenario))
        )
        return old.replayed - new.replayed

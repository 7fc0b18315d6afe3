"""What a change would save one agent's sessions, beyond what its present set-up saves already."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from agentctx.advice.advice import Saving
from agentctx.advice.history import History
from agentctx.advice.present import LATEST, present
from agentctx.advice.profiles import Profile
from agentctx.audit.whatif import habits
from agentctx.audit.whatif.replay import Outcome
from agentctx.audit.whatif.scenario import AS_IT_WAS, Scenario
from agentctx.core import clock
from agentctx.core.prices import PriceTable
from agentctx.ingest import parsers
from agentctx.ingest.sources.tuning import InForce, Where

# Where the present set-up changes the bill by less than this share, the sessions stand as they are.
MATERIAL = 0.01
UPDATED_WITHIN = 14 * clock.DAY  # Agents update themselves, so an older version says little.
# For each lever, the setting behind it.
_SETTINGS = {
    "compact_at": "threshold",
    "cap_output": "cap",
    "cache_ttl": "cache_ttl",
    "subagent_cache_ttl": "subagent_cache_ttl",
}


class Project(NamedTuple):
    history: History
    now: Scenario
    baseline: Scenario
    pinned: dict[str, None]  # Levers on which its own settings override the user's.


class Replays:
    """The sessions of one agent, in one project or in all. `where` says which."""

    def __init__(
        self,
        histories: list[History],
        elsewhere: Sequence[Profile],
        where: Where,
        prices: PriceTable,
    ) -> None:
        """`elsewhere` are the agent's latest sessions that came after these, oldest first."""
        self.agent, self.where, self.prices = histories[0].agent, where, prices
        self.histories, self.tuner = histories, parsers.settings(self.agent.key)
        every = (profile for history in histories for profile in history.profiles)
        self.profiles = sorted(every, key=lambda profile: profile.last_at)
        self._recent = [*self.profiles[-LATEST:], *elsewhere]
        self.model, self.version = self.profiles[-1].model, self._recent[-1].version
        self.is_out_of_use = self._recent[-1].last_at < clock.now() - UPDATED_WITHIN
        self.habits = habits.measure(
            self.agent,
            [each for profile in self.profiles for each in profile.compactions],
            [profile.orientation for profile in self.profiles if profile.orientation],
            self.version,
        )

    @cached_property
    def in_force(self) -> InForce:
        return self._in_force(self.where)

    @cached_property
    def projects(self) -> list[Project]:
        return list(map(self._project, self.histories))

    @cached_property
    def bill(self) -> int:
        """What the sessions would cost as the agent runs now."""
        return sum(p.history.outcome(p.baseline, self.habits).replayed for p in self.projects)

    @cached_property
    def unfixed_bill(self) -> int:
        """The same without a threshold or a cap, so that one fix does not make another worth it."""
        total = 0
        for project in self.projects:
            unfixed = project.baseline._replace(compact_at=None, cap_output=None)
            total += project.history.outcome(unfixed, self.habits).replayed
        return total

    @property
    def now(self) -> Scenario:
        """How the agent runs in the project that it was last used in."""
        return max(self.projects, key=lambda each: each.history.profiles[-1].last_at).now

    def as_it_was(self, scenario: Scenario, low: bool = False) -> Outcome:
        """Return the outcome for the sessions as they really ran."""
        return sum((each.outcome(scenario, self.habits, low) for each in self.histories), Outcome())

    def saving(self, scenario: Scenario) -> Saving:
        usual = low = 0
        outcome, losing = Outcome(), []
        for project in self.projects:
            sides = project.baseline, project.baseline.plus(_within(scenario, project))
            (old, new), (old_low, new_low) = (
                [project.history.outcome(side, self.habits, end) for side in sides]
                for end in (False, True)
            )
            usual += old.replayed - new.replayed
            low += old_low.replayed - new_low.replayed
            outcome += new.beyond(old)
            if new_low.replayed > (1 + MATERIAL) * old_low.replayed:
                losing.append(project.history.project)
        return Saving(scenario, usual, min(usual, low), outcome, losing)

    def _in_force(self, where: Where) -> InForce:
        return self.tuner.in_force(where, self.model, self.version) if self.tuner else InForce()

    def _project(self, history: History) -> Project:
        settings, pinned = self.in_force, {}
        if self.where.project is None and os.path.isdir(history.project):
            settings = self._in_force(self.where._replace(project=history.project))
            pinned = dict.fromkeys(
                lever
                for lever, name in _SETTINGS.items()
                if getattr(settings, name) != getattr(self.in_force, name)
            )
        later = [each for each in self._recent if each.last_at > history.profiles[-1].last_at]
        now = present(self.agent, history.profiles, later, settings, self.prices)
        outcome = history.outcome(now, self.habits)
        is_material = abs(outcome.actual - outcome.replayed) >= MATERIAL * outcome.actual
        return Project(history, now, now if is_material else AS_IT_WAS, pinned)


def _within(scenario: Scenario, project: Project) -> Scenario:
    """Return the part of the scenario that would change anything in this project."""
    idle = dict(project.pinned)
    for lever in "compact_at", "cap_output":
        wanted, now = getattr(scenario, lever), getattr(project.now, lever)
        if wanted and now and now <= wanted:
            idle[lever] = None
    for lever in "cache_ttl", "subagent_cache_ttl":
        if getattr(scenario, lever) == getattr(project.now, lever):
            idle[lever] = None
    return scenario._replace(**idle)  # type: ignore[arg-type]

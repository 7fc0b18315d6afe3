"""Many sessions of one agent, replayed under any scenario. The outcomes are remembered by day."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from agentctx.advice.outcomes import OutcomeFile, Outcomes
from agentctx.advice.profiles import Profile, profile_of
from agentctx.advice.replayers import Key, Replayer, Replayers
from agentctx.audit.whatif.habits import Habits
from agentctx.audit.whatif.replay import Outcome, add_up
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.memo import Memo
from agentctx.core.version import build
from agentctx.store.queries import Session

REMEMBERED = 5000  # Days of one project and agent.
HISTORIES = 500  # Sums over such days.
SCENARIOS = 200  # For each of either.


class Due(NamedTuple):
    sessions: list[Session]
    keys: dict[bytes, Key]
    keep: Callable[[Outcomes], None]


class _Day(NamedTuple):
    name: bytes  # A digest of the sessions, the prices and the program.
    profiles: list[Profile]
    outcomes: Outcomes


_days: Memo[_Day] = Memo(REMEMBERED)
_divided: Memo[tuple[list[tuple[_Day, list[Session]]], list[Profile]]] = Memo(HISTORIES)
_totals: Memo[dict[Key, Outcome]] = Memo(HISTORIES)


class History:
    """The sessions of one agent in one project. Past days rarely change, so each is kept apart."""

    def __init__(self, sessions: list[Session], replayers: Replayers, file: OutcomeFile) -> None:
        self.agent, self.project = AGENTS[sessions[0].agent], sessions[0].project
        self.sessions, self._replayers, self._file = sessions, replayers, file
        collector = replayers.collector
        key = collector.identity, replayers.selection, sessions[0].id, len(sessions)
        # The profiles are of the sessions that made requests, the latest last.
        self._days, self.profiles = _divided.get(key, self._divide, (collector.stamp, sessions))
        self._totals = _totals.get(tuple(day.name for day, _ in self._days), dict)
        self._sample: list[Replayer] = []
        self._rehearsed: Outcomes = {}
        self._expected: dict[bytes, Key] = {}

    def outcome(self, scenario: Scenario, habits: Habits, low: bool = False) -> Outcome:
        key = scenario, habits, low
        if self._sample:
            if (digest := _digest(*key)) not in self._expected:
                self._expected[digest] = key
                self._rehearsed[digest] = add_up(each.outcome(*key) for each in self._sample)
            return self._rehearsed[digest]
        if (total := self._totals.get(key)) is None:
            if len(self._totals) >= SCENARIOS:
                self._totals.clear()
            total = self._totals[key] = self._sum_of_days(key)
        return total

    @contextmanager
    def rehearsing(self, step: int) -> Iterator[None]:
        """Answer from one session in so many, to learn which scenarios will be asked for.

        Afterwards a session is replayed under all of those at once, so it need not stay loaded.
        """
        self._sample = list(map(self._replayers.of, self.sessions[::-step]))
        try:
            yield
        finally:
            self._sample = []

    def due(self) -> list[Due]:
        """Return the replays that the rehearsal has shown to be needed, a day in each."""
        every = ((day, sessions, self._lacking(day)) for day, sessions in self._days)
        return [Due(each, keys, partial(self._keep, day)) for day, each, keys in every if keys]

    def _sum_of_days(self, key: Key) -> Outcome:
        if unknown := {day.name: day for day, _ in self._days if not day.outcomes}:
            for name, outcomes in self._file.read(list(unknown)).items():
                unknown[name].outcomes.update(outcomes)
        digest, found = _digest(*key), []
        for day, sessions in self._days:
            if (outcome := day.outcomes.get(digest)) is None:
                keys = self._lacking(day) | {digest: key}
                self._keep(day, new := self._replayers.outcomes(sessions, keys))
                outcome = new[digest]
            found.append(outcome)
        return add_up(found)

    def _lacking(self, day: _Day) -> dict[bytes, Key]:
        return {digest: key for digest, key in self._expected.items() if digest not in day.outcomes}

    def _keep(self, day: _Day, new: Outcomes) -> None:
        if len(day.outcomes) >= SCENARIOS:
            day.outcomes.clear()
        day.outcomes.update(new)
        self._file.note(day.name, day.outcomes)

    def _divide(self) -> tuple[list[tuple[_Day, list[Session]]], list[Profile]]:
        by_day: defaultdict[int, list[Session]] = defaultdict(list)
        for session in sorted(self.sessions, key=lambda session: session.first_at):
            by_day[session.last_at // clock.DAY].append(session)
        days = [(self._day(day, by_day[day]), by_day[day]) for day in sorted(by_day)]
        every = (profile for day, _ in days for profile in day.profiles)
        return days, sorted(every, key=lambda profile: profile.last_at)

    def _day(self, day: int, sessions: list[Session]) -> _Day:
        collector, selection = self._replayers.collector, self._replayers.selection
        first, last = sessions[0].first_at, max(each.last_at for each in sessions)
        span = max(selection.since, first), min(selection.until, last + 1)
        # Questions about part of a day, or about one session of it, leave the whole day's alone.
        part = span[0] > first, span[1] <= last, sessions[0].id, len(sessions) > 1
        key = collector.identity, self.agent.key, self.project, day, part
        version = collector.stamp, span, [(each.id, each.revision) for each in sessions]

        def new_day() -> _Day:
            name = blake2b(ascii((build(), self.agent.key, collector.stamp, span)).encode())
            profiles = []
            for session in sessions:
                # A restored backup may reach the same revisions with other contents.
                name.update(msgspec.msgpack.encode(course := collector.course(session)))
                profiles.append(profile_of(course, session.last_at))
            return _Day(name.digest()[:16], list(filter(None, profiles)), {})

        return _days.get(key, new_day, version)


@lru_cache(2 * SCENARIOS)
def _digest(scenario: Scenario, habits: Habits, low: bool) -> bytes:
    name = ascii((scenario._replace(drop=frozenset()), sorted(scenario.drop), habits, low))
    return blake2b(name.encode(), digest_size=12).digest()

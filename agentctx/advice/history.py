"""Many sessions of one agent, replayed under any scenario. The outcomes are remembered by day."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from agentctx.advice.outcomes import OutcomeFile, Outcomes
from agentctx.audit import cache
from agentctx.audit.collect import Collector
from agentctx.audit.selection import Selection
from agentctx.audit.whatif.course import Compaction, Course
from agentctx.audit.whatif.cuts import cuts_of
from agentctx.audit.whatif.habits import Habits
from agentctx.audit.whatif.pricing import FAST_TIERS, PricedThread, Terms, terms_of
from agentctx.audit.whatif.replay import Outcome, add_up, outcome_of
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core import clock
from agentctx.core.agents import Agent
from agentctx.core.memo import Memo
from agentctx.core.prices import PriceTable
from agentctx.core.version import build
from agentctx.store.queries import Session

REMEMBERED = 5000  # Days of one project and agent.
HISTORIES = 500  # Sums over such days.
SCENARIOS = 200  # For each of either.
_Key = tuple[Scenario, Habits, bool]


class Profile(NamedTuple):
    """How one session ran. It is small enough to keep in memory."""

    last_at: int
    version: str
    model: str  # Of the main thread's last request.
    models: frozenset[str]
    subagent_models: frozenset[str]
    effort: str
    is_fast: bool
    lifetimes: dict[bool, int]  # Of the cache, for the main thread (True) and for subagents.
    peak: int
    startup: int
    parts: frozenset[str]
    used: tuple[str, ...]
    compactions: list[Compaction]
    orientation: tuple[int, int] | None
    turns: int
    touched: tuple[str, ...]
    instructed: int


class Replayer:
    """Replays one session. It keeps the prices of its turns from one scenario to the next."""

    def __init__(
        self, course: Course, agent: Agent, prices: PriceTable, selection: Selection
    ) -> None:
        self.course, self._agent, self._prices, self._selection = course, agent, prices, selection
        self._priced: dict[tuple[int, Terms], PricedThread] = {}

    def outcome(self, scenario: Scenario, habits: Habits, low: bool = False) -> Outcome:
        return add_up(self.by_thread(scenario, habits, low))

    def by_thread(self, scenario: Scenario, habits: Habits, low: bool) -> Iterator[Outcome]:
        agent = self._agent
        for index, thread in enumerate(self.course.threads):
            key = index, terms_of(scenario, thread)
            if (priced := self._priced.get(key)) is None:
                priced = self._priced[key] = PricedThread(
                    thread, key[1], self._prices, self._selection
                )
            cuts = cuts_of(thread, scenario, agent.limits, self.course.effort, low)
            yield outcome_of(thread, priced, cuts, scenario, agent, habits, low)


class _Day(NamedTuple):
    name: bytes  # A digest of the sessions, the prices and the program.
    profiles: list[Profile]
    outcomes: Outcomes


_days: Memo[_Day] = Memo(REMEMBERED)
_totals: Memo[dict[_Key, Outcome]] = Memo(HISTORIES)


class History:
    """The sessions of one agent in one project. Past days rarely change, so each is kept apart."""

    def __init__(
        self,
        agent: Agent,
        sessions: list[Session],
        collector: Collector,
        selection: Selection,
        file: OutcomeFile,
    ) -> None:
        self.agent, self.project, self.sessions = agent, sessions[0].project, sessions
        self._file = file
        by_day: defaultdict[int, list[Session]] = defaultdict(list)
        for session in sessions:
            by_day[session.last_at // clock.DAY].append(session)
        self._days = [self._day(day, by_day[day], collector, selection) for day in sorted(by_day)]
        self._totals = _totals.get(tuple(day.name for day, _ in self._days), dict)

    @cached_property
    def profiles(self) -> list[Profile]:
        """The profiles of the sessions that made requests, the latest last."""
        every = (profile for day, _ in self._days for profile in day.profiles)
        return sorted(every, key=lambda profile: profile.last_at)

    def outcome(self, scenario: Scenario, habits: Habits, low: bool = False) -> Outcome:
        if (total := self._totals.get(key := (scenario, habits, low))) is None:
            if len(self._totals) >= SCENARIOS:
                self._totals.clear()
            total = self._totals[key] = self._sum_of_days(key)
        return total

    def _sum_of_days(self, key: _Key) -> Outcome:
        if unknown := {day.name: day for day, _ in self._days if not day.outcomes}:
            for name, outcomes in self._file.read(list(unknown)).items():
                unknown[name].outcomes.update(outcomes)
        digest, found = _digest(*key), []
        for day, load in self._days:
            if (outcome := day.outcomes.get(digest)) is None:
                if len(day.outcomes) >= SCENARIOS:
                    day.outcomes.clear()
                outcome = add_up(each for session in load() for each in session.by_thread(*key))
                day.outcomes[digest] = outcome
                self._file.note(day.name, day.outcomes)
            found.append(outcome)
        return add_up(found)

    def _day(
        self, day: int, sessions: list[Session], collector: Collector, selection: Selection
    ) -> tuple[_Day, Callable[[], list[Replayer]]]:
        sessions.sort(key=lambda session: session.first_at)
        loaded: list[Replayer] = []

        def load() -> list[Replayer]:
            if not loaded:
                courses = map(collector.course, sessions)
                loaded.extend(Replayer(c, self.agent, collector.prices, selection) for c in courses)
            return loaded

        first, last = sessions[0].first_at, max(each.last_at for each in sessions)
        span = max(selection.since, first), min(selection.until, last + 1)
        # Questions about part of a day, or about one session of it, leave the whole day's alone.
        part = span[0] > first, span[1] <= last, sessions[0].id, len(sessions) > 1
        key = collector.identity, self.agent.key, self.project, day, part
        version = collector.stamp, span, [(each.id, each.revision) for each in sessions]

        def new_day() -> _Day:
            # A restored backup may reach the same revisions with other contents.
            content = b"".join(msgspec.msgpack.encode(each.course) for each in load())
            setting = ascii((build(), self.agent.key, collector.stamp, span)).encode()
            return _Day(
                blake2b(setting + content).digest()[:16], [*_profiles(sessions, load())], {}
            )

        return _days.get(key, new_day, version), load


@lru_cache(2 * SCENARIOS)
def _digest(scenario: Scenario, habits: Habits, low: bool) -> bytes:
    name = ascii((scenario._replace(drop=frozenset()), sorted(scenario.drop), habits, low))
    return blake2b(name.encode(), digest_size=12).digest()


@lru_cache(256)
def _shared(parts: frozenset[str]) -> frozenset[str]:
    """Return an equal set that is in memory already: most sessions load the same parts."""
    return parts


def _profiles(sessions: list[Session], replayers: list[Replayer]) -> Iterator[Profile]:
    for session, replayer in zip(sessions, replayers, strict=True):
        course = replayer.course
        if not (threads := [thread for thread in course.threads if thread.turns]):
            continue
        main, lifetimes = threads[0], {}  # A review may be all the work of a subagent.
        for thread in threads:
            for turn in (turn for turn in reversed(thread.turns) if turn.cache_write):
                lifetimes[thread.main] = cache.ttl_after(turn, cache.SHORT_TTL)
                break
        yield Profile(
            session.last_at,
            course.version,
            main.turns[-1].model,
            frozenset(turn.model for thread in threads for turn in thread.turns),
            frozenset(turn.model for thread in threads[1:] for turn in thread.turns),
            course.effort,
            any(tier in main.turns[-1].tier.split("+") for tier in FAST_TIERS),
            lifetimes,
            main.peak,
            main.turns[0].startup,
            _shared(frozenset(part.name for part in main.parts)),
            tuple(map(sys.intern, course.used)),
            [each for thread in threads for each in thread.compactions],
            course.orientation,
            len(main.turns),
            tuple(map(sys.intern, course.touched)),
            course.instructed,
        )

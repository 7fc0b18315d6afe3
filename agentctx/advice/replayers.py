"""Replays single sessions, and keeps as many of them loaded as memory allows."""

from collections.abc import Iterator

from agentctx.advice.outcomes import Outcomes
from agentctx.audit.collect import Collector
from agentctx.audit.selection import Selection
from agentctx.audit.whatif.course import Course
from agentctx.audit.whatif.cuts import cuts_of
from agentctx.audit.whatif.habits import Habits
from agentctx.audit.whatif.pricing import PricedThread, Terms, terms_of
from agentctx.audit.whatif.replay import Outcome, add_up, outcome_of
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core.agent_traits import Agent
from agentctx.core.agents import AGENTS
from agentctx.core.prices import PriceTable
from agentctx.store.queries import Session

ROOM = 30_000  # Turns, which take about 40 MB.

Key = tuple[Scenario, Habits, bool]  # The last asks for the low end.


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


class Replayers:
    """Those of one question. A session that finds no room is loaded again each time."""

    def __init__(self, collector: Collector, selection: Selection, keeps: bool = True) -> None:
        self.collector, self.selection, self._keeps = collector, selection, keeps
        self.turns = 0  # Of the sessions that have been loaded.
        self._kept: dict[int, Replayer | None] = {}

    @property
    def is_full(self) -> bool:
        return self.turns > ROOM

    def of(self, session: Session) -> Replayer:
        if found := self._kept.get(session.id):
            return found
        course, prices = self.collector.course(session), self.collector.prices
        found = Replayer(course, AGENTS[session.agent], prices, self.selection)
        if session.id not in self._kept:
            self.turns += sum(len(thread.turns) for thread in course.threads)
            self._kept[session.id] = found if self._keeps and not self.is_full else None
        return found

    def outcomes(self, sessions: list[Session], keys: dict[bytes, Key]) -> Outcomes:
        """Return the sessions' joint outcome for each key. Each session is loaded once."""
        parts: dict[bytes, list[Outcome]] = {digest: [] for digest in keys}
        for replayer in map(self.of, sessions):
            for digest, key in keys.items():
                parts[digest] += replayer.by_thread(*key)
        return {digest: add_up(each) for digest, each in parts.items()}

"""Walks one thread under a scenario, and adds up what it would have cost.

The walk keeps two numbers: how much smaller than the real one the startup context would have been,
and how much smaller the history. Every lever moves those, so savings that overlap count once.
"""

from dataclasses import dataclass, fields
from operator import add, sub
from statistics import median
from typing import Any

from agentctx.audit.whatif.course import Compaction, Thread
from agentctx.audit.whatif.cuts import LOW_END, Cut, Cuts
from agentctx.audit.whatif.habits import Habits
from agentctx.audit.whatif.pricing import FREE, Price, PricedThread
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core.agents import UNLIMITED, Agent, Compacting, ResetCost
from agentctx.core.clock import MINUTE

WORTH_IT = 0.8  # No reset is made that would leave more than this share of the context.
CALL = 150  # Output tokens of a request that only reads.
SMALL_CUT = 5000  # Tokens of the startup context.
STEP = 40_000  # Tokens by which one turn may pass a threshold, or stay short of it.


@dataclass(slots=True)
class Outcome:
    """Costs are picodollars. Outcomes add up."""

    actual: int = 0
    replayed: int = 0
    requests: int = 0
    unpriced_requests: int = 0
    results_capped: int = 0
    compactions_added: int = 0
    compactions_avoided: int = 0
    fresh_starts: int = 0
    requests_avoided: float = 0  # That only read something again.
    breaks_avoided: int = 0
    breaks_added: int = 0

    def __add__(self, other: "Outcome") -> "Outcome":
        return Outcome(*map(add, self._values(), other._values()))

    def beyond(self, other: "Outcome") -> "Outcome":
        """Return by how much each figure is above the other's."""
        return Outcome(*map(sub, self._values(), other._values()))

    def _values(self) -> list[Any]:
        return [getattr(self, name) for name in _FIELDS]


_FIELDS = [field.name for field in fields(Outcome)]


def highest_context(threshold: int, rules: Compacting) -> float:
    """Return the largest context that the agent sends while this threshold is in force."""
    return 1.03 * threshold + (0 if rules.looks_ahead else STEP)


def is_set_off_by(compaction: Compaction, threshold: int, rules: Compacting) -> bool:
    # Where only whole prompts are summarised, the context grows until the next one.
    is_near = compaction.before <= highest_context(threshold, rules) or rules.newest_share
    return not compaction.by_hand and compaction.before >= threshold - STEP and bool(is_near)


class Walk:
    def __init__(
        self,
        thread: Thread,
        priced: PricedThread,
        cuts: Cuts,
        scenario: Scenario,
        agent: Agent,
        habits: Habits,
        low: bool,
    ) -> None:
        self.thread, self.priced, self.cuts = thread, priced, cuts
        self.scenario, self.rules, self.habits = scenario, agent.compaction, habits
        self.times = LOW_END if low else 1
        self.limit: float = max(scenario.compact_at or UNLIMITED, self.rules.lowest)
        # A small cut would move each compaction by chance alone, and that would drown its saving.
        if 0 < (trimmed := sum(cut.startup for cut in cuts.values())) < SMALL_CUT:
            self.limit -= trimmed
        self.outcome = Outcome(priced.actual, priced.repriced, priced.requests, priced.unpriced)
        self.outcome.breaks_avoided = priced.breaks_avoided
        self.outcome.breaks_added = priced.breaks_added
        self.outcome.results_capped = sum(priced.turns[turn] is not FREE for turn in cuts.capped)
        self.startup_cut = self.history_cut = 0.0
        self.has_reset = False  # Since the last real compaction.
        self.splits: list[float] = []  # The size of the history at each prompt since a reset.

    def run(self) -> Outcome:
        thread, scenario, cuts = self.thread, self.scenario, self.cuts
        fresh = thread.main and (scenario.fresh_after_commit or scenario.fresh_after_pause)
        if not (cuts or fresh or scenario.undo_compact_at or thread.peak > self.limit):
            return self.outcome
        compactions = {each.turn: each for each in thread.compactions}
        prompts = {each.turn: each.after_commit for each in thread.prompts}
        eventful = {*compactions, *thread.shrinks}
        if fresh or self.rules.newest_share:
            eventful.update(prompts)
        change = startup = history = 0.0
        limit = self.limit
        for index, (turn, price) in enumerate(zip(thread.turns, self.priced.turns, strict=True)):
            size = turn.context - startup - history
            is_plain = price.floor < size <= price.ceiling and size <= limit
            if is_plain and index not in eventful and index not in cuts:
                change -= startup * price.startup + history * price.history
                continue
            change += self._turn(index, compactions.get(index), prompts.get(index)) - price.cost
            startup, history, limit = self.startup_cut, self.history_cut, self.limit
        self.outcome.replayed += round(change)
        return self.outcome

    def _turn(self, index: int, real: Compaction | None, after_commit: bool | None) -> float:
        """Return what the turn would have cost, with any reset before it.

        `after_commit` is None unless a prompt begins with the turn.
        """
        turn, cut = self.thread.turns[index], self.cuts.get(index) or Cut()
        if real and self._would_not_happen(real):
            return self._without(real, cut)
        cost = self._follow_real_context(index, real)
        before = turn.carried - self.startup_cut - self.history_cut
        size = before + turn.context - turn.carried - cut.startup - cut.history
        price = self._price(index, size)
        sent = price.cost - turn.output * price.output - (cut.startup + cut.history) * price.fresh
        sent -= self.startup_cut * price.startup + self.history_cut * price.history
        self.startup_cut += cut.startup
        self.history_cut += cut.history
        cost += (turn.output - cut.output) * price.output
        cost += cut.requests * (size * price.cached + CALL * price.output)
        self.outcome.requests_avoided += max(0, -cut.requests)
        if index and not real:
            if after_commit is not None and self._starts_fresh(index, after_commit, size):
                self.outcome.fresh_starts += price is not FREE
                return cost + self._reset(index, self.habits.fresh_start, self.times)
            if after_commit is not None:
                self.splits.append(size - self._startup(index))
            if (paid := self._compact(index, before, size, price)) is not None:
                return cost + paid
        return cost + sent

    def _price(self, index: int, size: float) -> Price:
        price = self.priced.turns[index]
        fits = price.floor < size <= price.ceiling
        return price if fits else self.priced.at_size(index, int(size))

    def _startup(self, index: int) -> float:
        return max(0, self.thread.turns[index].startup - self.startup_cut)

    def _follow_real_context(self, index: int, real: Compaction | None) -> float:
        """Shrink the cut with the real history. Return the change in a logged summary's cost."""
        turn, previous = self.thread.turns[index], self.thread.turns[max(0, index - 1)]
        if real:
            smaller = self.startup_cut + self.history_cut
            self.history_cut, self.has_reset, self.splits = 0, False, []
            return -smaller * self.priced.turns[index].cached if real.logged else 0
        if index and (dropped := previous.context - turn.carried) > 0:
            history = max(1, previous.context - previous.startup)
            # A little goes from the end, as thinking does. Much goes from everywhere.
            if dropped > (history - self.history_cut) / 4:
                self.history_cut *= max(0, 1 - dropped / history)
        return 0

    def _starts_fresh(self, index: int, after_commit: bool, size: float) -> bool:
        turns, pause, cost = (
            self.thread.turns,
            self.scenario.fresh_after_pause,
            self.habits.fresh_start,
        )
        is_due = (after_commit and self.scenario.fresh_after_commit) or (
            pause is not None and turns[index].at - turns[index - 1].at > pause * MINUTE
        )
        left = self._startup(index) + cost.kept + cost.reread
        return self.thread.main and is_due and left <= WORTH_IT * size

    def _compact(self, index: int, before: float, size: float, price: Price) -> float | None:
        """Return the cost of a compaction and of the turn's input after it, or None if none is due.

        `before` is the context of the turn before, and `size` that of this one.
        """
        cost, rules, startup = self.habits.compaction, self.rules, self._startup(index)
        if (size if rules.looks_ahead else before) <= self.limit:
            return None
        # In reverse these are the compactions that would have been, so few of them is the low end.
        times, splits = 1 if self.scenario.undo_compact_at else self.times, []
        if rules.newest_share:
            if not self.splits:
                return None
            wanted = (1 - rules.newest_share) * (size - startup)
            before = next((each for each in self.splits if each >= wanted), self.splits[-1])
            cost = cost._replace(kept=round(cost.summary + size - startup - before))
            splits = [each - before + cost.summary for each in self.splits if each >= before]
            if before <= 2 * cost.summary:  # It summarises its summary, and gains nothing.
                times = 0
        elif startup + cost.kept + times * cost.reread > WORTH_IT * size:
            return None
        self.outcome.compactions_added += price is not FREE
        paid = self._summarising(before, price.history, price) + self._reset(index, cost, times)
        self.splits = splits
        return paid

    def _summarising(self, tokens: float, carrying: float, price: Price) -> float:
        cost = self.habits.compaction
        reading = cost.resent * carrying + cost.uncached * price.fresh
        return tokens * reading + cost.written * price.output

    def _reset(self, index: int, cost: ResetCost, times: int) -> float:
        """Start the history anew, and return what the turn's input and the re-reading cost."""
        turn, startup = self.thread.turns[index], self._startup(index)
        reread, requests = times * cost.reread, times * cost.requests
        size = startup + cost.kept + reread
        price = self._price(index, size)
        self.history_cut = turn.context - self.startup_cut - size
        self.has_reset, self.splits = True, []
        if price is FREE:
            return 0
        cached = cost.cached * startup if price.startup < price.fresh else 0
        rewrite = cached * price.cached + (size - cached) * price.fresh
        return rewrite + requests * ((size - reread / 2) * price.cached + CALL * price.output)

    def _would_not_happen(self, real: Compaction) -> bool:
        """Return whether the replayed context would not have set off this real compaction."""
        if threshold := self.scenario.undo_compact_at:
            return is_set_off_by(real, threshold, self.rules)
        return self.has_reset and not real.by_hand and self.history_cut > 0

    def _without(self, real: Compaction, cut: Cut) -> float:
        """Return the cost of the turn had the history gone on, less what the compaction cost."""
        index, turn = real.turn, self.thread.turns[real.turn]
        before = real.before - self.startup_cut - self.history_cut
        # What set the compaction off is in no request, so the usual growth before it stands in.
        growth = median(
            each.context - each.carried
            for each in self.thread.turns[max(1, index - 10) : index] or [turn]
        )
        size, times = before + growth, self.times if self.scenario.undo_compact_at else 1
        price = self._price(index, size)
        if not self.scenario.undo_compact_at:
            self.limit = min(self.limit, real.before)  # The agent's own threshold still holds.
        self.history_cut = turn.context - self.startup_cut - size
        self.outcome.compactions_avoided += price is not FREE
        later = self.cuts[max(real.reread_at, index + 1)]
        later.history += min(times * max(0, real.reread), before / 2)
        later.requests -= times * max(0, real.requests)
        summary: float = sum(map(self.priced.cost_of, real.logged))
        if not real.logged:
            summary = self._summarising(real.before, price.cached, price)
        if (sent := self._compact(index, before, size, price)) is None:
            sent = before * price.cached + growth * price.fresh
        return sent + (turn.output - cut.output) * price.output - summary

"""Walks one thread under a scenario, and adds up what it would have cost.

The walk keeps two numbers: how much smaller than the real one the startup context would have been,
and how much smaller the history. Every lever moves those, so savings that overlap count once.
"""

from collections.abc import Iterable
from operator import add, sub
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from agentctx.audit.whatif.course import Compaction, Thread
from agentctx.audit.whatif.cuts import LOW_END, Cut, Cuts
from agentctx.audit.whatif.habits import Habits, cost_of
from agentctx.audit.whatif.pricing import FREE, Price, PricedThread
from agentctx.audit.whatif.pruning import Pruned, PrunedHistory
from agentctx.audit.whatif.scenario import Scenario
from agentctx.audit.whatif.steps import Steps
from agentctx.core.agent_traits import UNLIMITED, Agent, Compacting, ResetCost
from agentctx.core.clock import MINUTE

WORTH_IT = 0.8  # No reset is made that would leave more than this share of the context.
CALL = 150  # Output tokens of a request that only reads.
SMALL_CUT = 5000  # Tokens of the startup context.
STEP = 40_000  # Tokens by which one turn may pass a threshold, or stay short of it.
PUTS_OFF = 0.1  # A context that is smaller by this share reaches the agent's own threshold later.
FULL = 0.8  # Of a thread's peak. An earlier compaction was not set off by the context's size.


class Outcome(Struct, array_like=True, gc=False):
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
        return Outcome(*map(add, self.values(), other.values()))

    def beyond(self, other: "Outcome") -> "Outcome":
        """Return by how much each figure is above the other's."""
        return Outcome(*map(sub, self.values(), other.values()))

    def values(self) -> tuple[Any, ...]:
        return astuple(self)


def add_up(outcomes: Iterable[Outcome]) -> Outcome:
    return Outcome(*map(sum, zip(*map(astuple, outcomes), strict=True)))


def outcome_of(
    thread: Thread,
    priced: PricedThread,
    cuts: Cuts,
    scenario: Scenario,
    agent: Agent,
    habits: Habits,
    low: bool,
) -> Outcome:
    """Return the thread's outcome. Most scenarios leave most threads alone, and need no walk."""
    outcome = Outcome(priced.actual, priced.repriced, priced.requests, priced.unpriced)
    outcome.breaks_avoided, outcome.breaks_added = priced.breaks_avoided, priced.breaks_added
    if (
        cuts
        or thread.peak > _limit(scenario, agent.compaction)
        or scenario.undo_compact_at
        or (_may_start_fresh(thread, scenario) and any(p.turn for p in thread.prompts))
    ):
        _Walk(thread, priced, cuts, scenario, agent, habits, low, outcome).run()
    return outcome


def _limit(scenario: Scenario, rules: Compacting) -> int:
    return max(scenario.compact_at or UNLIMITED, rules.lowest)


def _may_start_fresh(thread: Thread, scenario: Scenario) -> bool:
    return thread.main and bool(scenario.fresh_after_commit or scenario.fresh_after_pause)


def highest_context(threshold: int, rules: Compacting) -> float:
    """Return the largest context that the agent sends while this threshold is in force."""
    return 1.03 * threshold + (0 if rules.looks_ahead else STEP)


def is_set_off_by(compaction: Compaction, threshold: int, rules: Compacting) -> bool:
    # Where only whole prompts are summarised, the context grows until the next one.
    is_near = compaction.before <= highest_context(threshold, rules) or rules.newest_share
    return not compaction.by_hand and compaction.before >= threshold - STEP and bool(is_near)


class _Walk:
    def __init__(
        self,
        thread: Thread,
        priced: PricedThread,
        cuts: Cuts,
        scenario: Scenario,
        agent: Agent,
        habits: Habits,
        low: bool,
        outcome: Outcome,
    ) -> None:
        self.thread, self.priced, self.cuts = thread, priced, cuts
        self.scenario, self.rules, self.habits = scenario, agent.compaction, habits
        self.times = LOW_END if low else 1
        self.limit: float = _limit(scenario, self.rules)
        # A small cut would move each compaction by chance alone, and that would drown its saving.
        if 0 < (trimmed := sum(cut.startup for cut in cuts.values())) < SMALL_CUT:
            self.limit -= trimmed
        self.outcome = outcome
        self.outcome.results_capped = sum(priced.turns[turn] is not FREE for turn in cuts.capped)
        self.startup_cut = self.history_cut = 0.0
        self.has_reset = False  # Since the last real compaction.
        self.cost = habits.compaction
        self.cost_times = 1 if scenario.undo_compact_at else self.times  # In reverse, few is low.
        self.steps, self.first = Steps(thread, cuts), 0  # The oldest step in the history.
        self.pruned: tuple[PrunedHistory, PrunedHistory] | None = None  # Real, and replayed.
        if pruning := agent.limits and agent.limits.pruning:
            real = PrunedHistory(thread, Steps(thread, Cuts()), pruning)
            self.pruned = real, PrunedHistory(thread, self.steps, pruning)

    def run(self) -> None:
        thread, scenario, cuts = self.thread, self.scenario, self.cuts
        fresh = _may_start_fresh(thread, scenario)
        compactions = {each.turn: each for each in thread.compactions}
        prompts = {each.turn: each.after_commit for each in thread.prompts}
        eventful = {*compactions, *thread.shrinks, *(prompts if fresh else ())}
        if self.pruned:
            eventful.update(range(len(thread.turns)))
        eventful.update(cuts)
        change = startup = history = 0.0
        limit, least = self.limit, self._least_kept()
        for index, (turn, real) in enumerate(zip(thread.turns, self.priced.turns, strict=True)):
            size = turn.context - startup - history
            if index not in eventful and (
                size + turn.context - turn.carried <= limit  # Even by the agent's own count.
                or turn.startup - startup + least > WORTH_IT * size
            ):
                price = real
                if not price.floor < size <= price.ceiling:
                    price = self.priced.at_size(index, int(size))
                    change += price.cost - real.cost
                change -= startup * price.startup + history * price.history
                continue
            change += self._turn(index, compactions.get(index), prompts.get(index)) - real.cost
            startup, history = self.startup_cut, self.history_cut
            limit, least = self.limit, self._least_kept()
            if index in compactions:  # Leaving one out also takes out the re-reading after it.
                eventful.update(cuts)
        self.outcome.replayed += round(change)

    def _least_kept(self) -> float:
        """Return the tokens above the startup context that any compaction would leave."""
        return self.cost.kept + self.cost_times * self.cost.reread

    def _turn(self, index: int, real: Compaction | None, after_commit: bool | None) -> float:
        """Return what the turn would have cost, with any reset before it.

        `after_commit` is None unless a prompt begins with the turn.
        """
        turn, cut = self.thread.turns[index], self.cuts.get(index) or Cut()
        if real and self._would_not_happen(real):
            return self._without(real, cut)
        before = self.thread.turns[max(0, index - 1)].context - self.startup_cut - self.history_cut
        cost, rewritten = 0.0, None
        if real:
            cost = self._follow_compaction(real)
        elif self.pruned:
            rewritten = self._follow_pruning(index, before, *self.pruned)
        else:
            before = self._follow_shrinking(index)
        size = turn.context - self.startup_cut - self.history_cut - cut.startup - cut.history
        price = self._price(index, size)
        if rewritten is not None and turn.cache_read >= turn.startup:
            price = replace(price, history=price.cached)  # Pruning explains what was not cached.
        sent = price.cost - turn.output * price.output - (cut.startup + cut.history) * price.fresh
        sent -= self.startup_cut * price.startup + self.history_cut * price.history
        sent += (rewritten or 0) * (price.fresh - price.history)
        self.startup_cut += cut.startup
        self.history_cut += cut.history
        cost += (turn.output - cut.output) * price.output
        cost += cut.requests * (size * price.cached + CALL * price.output)
        self.outcome.requests_avoided += max(0, -cut.requests)
        if index and not real:
            if after_commit is not None and self._starts_fresh(index, after_commit, size):
                self.outcome.fresh_starts += price is not FREE
                return cost + self._reset(index, self.habits.fresh_start, self.times, index + 1)
            if (paid := self._compact(index, before, size, price)) is not None:
                return cost + paid
        return cost + sent

    def _price(self, index: int, size: float) -> Price:
        price = self.priced.turns[index]
        fits = price.floor < size <= price.ceiling
        return price if fits else self.priced.at_size(index, int(size))

    def _startup(self, index: int) -> float:
        return max(0, self.thread.turns[index].startup - self.startup_cut)

    def _uncounted(self, index: int) -> float:
        """Return the tokens of the context that the agent leaves out when it checks its threshold.

        A resumed Gemini CLI counts only its history at first. That request shows by its cache,
        which holds the startup context and nothing more.
        """
        turn = self.thread.turns[index]
        if not (self.rules.newest_share and 0 < turn.cache_read <= turn.startup):
            return 0
        return self._startup(index) if any(p.turn == index for p in self.thread.prompts) else 0

    def _follow_compaction(self, real: Compaction) -> float:
        """Compact where the agent really did. Return the change in a logged summary's cost."""
        smaller = self.startup_cut + self.history_cut
        self.history_cut, self.has_reset, self.first = 0, False, real.turn
        for history in self.pruned or ():
            history.follow(real)
        return -smaller * self.priced.turns[real.turn].cached if real.logged else 0

    def _follow_shrinking(self, index: int) -> float:
        """Shrink the cut with the real history. Return what is left of the context before."""
        turn, previous = self.thread.turns[index], self.thread.turns[max(0, index - 1)]
        if index and (dropped := previous.context - turn.carried) > 0:
            history = max(1, previous.context - previous.startup)
            # A little goes from the end, as thinking does. Much goes from everywhere.
            if dropped > (history - self.history_cut) / 4:
                self.history_cut *= max(0, 1 - dropped / history)
        return turn.carried - self.startup_cut - self.history_cut

    def _follow_pruning(
        self, index: int, before: float, real: PrunedHistory, replayed: PrunedHistory
    ) -> float | None:
        """Prune both histories. Return how many more tokens of the replayed one lose the cache.

        Returns None if the turn's real cache holds for both.
        """
        is_due = before - self._uncounted(index) > self.limit
        split = is_due and replayed.split(index, self.rules.newest_share)
        compacts = bool(split and split[1] > 2 * self.cost.summary)  # That comes first.
        was_full = real.is_nearly_full()
        was, now = real.advance(index), replayed.advance(index, prunes=not compacts)
        dropped, turns = was.dropped, self.thread.turns
        if self.has_reset:  # The two have parted, so an error in one no longer cancels out.
            dropped = was.added - (turns[index].context - turns[index - 1].context)
        self.history_cut += now.dropped - dropped
        if not self.has_reset:
            return now.rewritten - was.rewritten if was.rewritten or now.rewritten else None
        if turns[index].cache_read < turns[index].startup or not (was_full or now.rewritten):
            return None
        return now.rewritten - max(0, turns[index].context - was.added - turns[index].cache_read)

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
        if self.limit > UNLIMITED / 2:  # No threshold is in force.
            return None
        cost, times, rules, counted = self.cost, self.cost_times, self.rules, before
        if rules.looks_ahead:
            counted = size + self.steps.overcount(index, rules.chars_per_token)
        if counted - self._uncounted(index) <= self.limit:
            return None
        if rules.newest_share and self.pruned:
            if not (split := self.pruned[1].split(index, rules.newest_share)):
                return None
            first, head, kept = split
            cost = cost._replace(kept=round(cost.summary + kept))
            if head <= 2 * cost.summary:  # It summarises its summary, and gains nothing.
                times = 0
            price = self._price(index, head)
            paid = self._summarising(head, price.cached, price)
        else:
            first, kept = self.steps.kept_from(self.first, index, cost)
            cost = cost._replace(kept=round(cost.kept + kept))
            if self._startup(index) + cost.kept + times * cost.reread > WORTH_IT * size:
                return None
            paid = self._summarising(before, price.history, price)
            if cost.sends_pending:  # As far as the share that is sent afresh does not cover them.
                paid += max(0, size - before - cost.uncached * before) * price.fresh
            if cost.excerpt:
                head = self.steps.excerpted(range(self.first, first), cost.excerpt)
                paid += (head + (cost.summary if self.has_reset else 0)) * price.fresh
        self.outcome.compactions_added += price is not FREE
        return paid + self._reset(index, cost, times, first)

    def _summarising(self, tokens: float, carrying: float, price: Price) -> float:
        reading = self.cost.resent * carrying + self.cost.uncached * price.fresh
        return tokens * reading + self.cost.written * price.output

    def _reset(self, index: int, cost: ResetCost, times: int, first: int) -> float:
        """Keep the steps from `first` on, and return what the turn's input and re-reading cost."""
        turn, startup = self.thread.turns[index], self._startup(index)
        reread, requests = times * cost.reread, times * cost.requests
        size = startup + cost.kept + reread
        price = self._price(index, size)
        self.history_cut = turn.context - self.startup_cut - size
        self.has_reset, self.first = True, first
        if self.pruned:
            self.pruned[1].summarise(min(first, index), cost.summary, reread)
        if price is FREE:
            return 0
        cached = cost.cached * startup if price.startup < price.fresh else 0
        rewrite = cached * price.cached + (size - cached) * price.fresh
        return rewrite + requests * ((size - reread / 2) * price.cached + CALL * price.output)

    def _would_not_happen(self, real: Compaction) -> bool:
        """Return whether the replayed context would not have set off this real compaction."""
        if threshold := self.scenario.undo_compact_at:
            return is_set_off_by(real, threshold, self.rules)
        if real.by_hand:
            return False
        if self.has_reset:
            return self.history_cut > 0
        is_full = real.before >= max(self.rules.lowest, FULL * self.thread.peak)
        return is_full and self.startup_cut + self.history_cut > PUTS_OFF * real.before

    def _without(self, real: Compaction, cut: Cut) -> float:
        """Return the cost of the turn had the history gone on, less what the compaction cost."""
        index, turn = real.turn, self.thread.turns[real.turn]
        before = real.before - self.startup_cut - self.history_cut
        pruned = Pruned()
        if self.pruned:
            self.pruned[0].follow(real)
            pruned = self.pruned[1].resume(real)
        size = before - pruned.dropped + real.pending
        times = self.times if self.scenario.undo_compact_at else 1
        price = self._price(index, size)
        summary: float = sum(map(self.priced.cost_of, real.logged))
        if not real.logged:
            head: float = real.before
            if self.rules.newest_share:
                head = max(0, real.before + real.pending - turn.context) + real.summary
            summary = self._summarising(head, price.cached, price)
        if not self.scenario.undo_compact_at:
            self._put_off(real)
        self.history_cut, self.has_reset = turn.context - self.startup_cut - size, True
        self.outcome.compactions_avoided += price is not FREE
        later = self.cuts[max(real.reread_at, index + 1)]
        later.history += min(times * max(0, real.reread), before / 2)
        later.requests -= times * max(0, real.requests)
        if (sent := self._compact(index, before, size, price)) is None:
            warm = size - real.pending - pruned.rewritten
            if self._is_cold(index):
                warm = min(warm, turn.cache_read)
            sent = warm * price.cached + (size - warm) * price.fresh
        return sent + (turn.output - cut.output) * price.output - summary

    def _is_cold(self, index: int) -> bool:
        """Return whether the turn after a real compaction would have lost the cache without it.

        Its own usage cannot tell. A prompt is taken to fare as most of the other prompts did.
        """
        turns, prompts = self.thread.turns, {each.turn for each in self.thread.prompts[1:]}
        others = prompts - {each.turn for each in self.thread.compactions}
        cold = sum(turns[each].cache_read <= turns[each].startup for each in others)
        return index in prompts and 2 * cold > len(others)

    def _put_off(self, real: Compaction) -> None:
        """Keep the agent's own threshold. A compaction there costs what the real one did."""
        last = self.thread.turns[real.turn - 1]
        beyond = real.pending if self.rules.looks_ahead else last.carried - last.context
        if (limit := max(self.rules.lowest, real.before + beyond // 2)) < self.limit:
            self.limit, self.cost_times = limit, 1
            self.cost = cost_of(real, self.habits.compaction)

"""Replays a thread under a change, and prices it again with the cache modelled.

The agent is assumed to have done exactly the same, so only sizes, cache classes and rates move.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from agentctx.audit import cache
from agentctx.audit.ledger import RequestCost, ThreadCosts
from agentctx.audit.window import Slice
from agentctx.core.events import Request
from agentctx.core.prices import PriceTable

SUMMARY = 4000  # Tokens that a simulated compaction writes, and leaves in the context.


@dataclass(frozen=True)
class Scenario:
    cap_result: int | None = None
    cache_ttl: Literal["5m", "1h"] | None = None
    compact_at: int | None = None
    drop_mcp: Sequence[str] = ()
    model: str | None = None


@dataclass
class Outcome:
    actual: int = 0
    replayed: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    servers: set[str] = field(default_factory=set)


def replay(account: ThreadCosts, change: Scenario, prices: PriceTable, outcome: Outcome) -> None:
    """Adds to the outcome. A request without a price on either side is left out of both."""
    thread = _Thread(account, change, outcome)
    for index, step in enumerate(account.steps):
        requests = [step.request] if step.request.purpose else thread.turn(index, step)
        if not step.selected:
            continue
        if change.model:
            requests = [replace(each, model=change.model, tier="") for each in requests]
        costs = [rates.cost(each) for each in requests if (rates := prices.rates(each))]
        if step.rates and len(costs) == len(requests):
            outcome.actual += step.rates.cost(step.request)
            once = step.request if step.request.purpose else step.request.single_pass()
            outcome.replayed += sum(costs) + step.rates.cost(step.request) - step.rates.cost(once)
            outcome.counts["requests"] += 1
            outcome.counts["compactions_added"] += len(requests) - 1
        else:
            outcome.counts["unpriced_requests"] += 1


class _Thread:
    def __init__(self, account: ThreadCosts, change: Scenario, outcome: Outcome) -> None:
        self.change, self.outcome = change, outcome
        self.entering: defaultdict[int, list[Slice]] = defaultdict(list)
        for piece in account.slices:
            self.entering[piece.entered].append(piece)
        # Only Anthropic's cache has a choice of lifetimes, and only it reports one-hour writes.
        self.has_ttl = any(
            step.request.cache_write_1h or "claude" in step.request.model for step in account.steps
        )
        self.previous: RequestCost | None = None
        self.cut_startup = 0  # Tokens that the change takes out of the startup context,
        self.cut_history = 0  # and out of all that came after it.
        self.ttl = cache.SHORT_TTL

    def turn(self, index: int, step: RequestCost) -> list[Request]:
        """The request as it would have been, after any compaction that would have preceded it."""
        request = self._with_ttl(step)
        self._follow(step)
        history = max(1, step.carried - step.startup)
        # What was cut from the cached part saves reads, and the rest saves writes.
        cached = (
            self.cut_history * min(history, max(0, request.cache_read - step.startup)) // history
        )
        startup, results = self._cuts(self.entering[index], step)
        self.cut_startup += startup
        self.cut_history += results
        cached += self.cut_startup * min(step.startup, request.cache_read) // max(1, step.startup)
        request = _without(request, cached, self.cut_startup + self.cut_history)
        requests = self._compacted(request, step) or [request]
        self.previous = step
        return requests

    def _follow(self, step: RequestCost) -> None:
        """When the real context shrinks, so does the part of it that we have cut."""
        if self.previous and step.carried < (before := self.previous.request.context):
            kept = max(0, step.carried - step.startup)
            self.cut_history = self.cut_history * kept // max(1, before - self.previous.startup)

    def _cuts(self, slices: list[Slice], step: RequestCost) -> tuple[int, int]:
        startup = history = 0
        sizes: Counter[int] = Counter()
        for piece in slices:
            if piece.server:
                self.outcome.servers.add(piece.server)
            if piece.server in self.change.drop_mcp:
                startup += piece.entered_size * piece.startup
                history += piece.entered_size * (not piece.startup)
            elif piece.call and not piece.is_output and piece.chars:
                sizes[piece.call.id] += piece.entered_size
        if cap := self.change.cap_result:
            over = [size - cap for size in sizes.values() if size > cap]
            history += sum(over)
            self.outcome.counts["results_capped"] += len(over) * step.selected
        for call in step.calls:
            if call.server:
                self.outcome.servers.add(call.server)
                self.outcome.counts["dropped_calls"] += call.server in self.change.drop_mcp
        return startup, history

    def _with_ttl(self, step: RequestCost) -> Request:
        request, wanted = step.request.single_pass(), self.change.cache_ttl
        if not (wanted and self.has_ttl):
            return request
        read, write = request.cache_read, request.cache_write
        idle = request.at - self.previous.request.at if self.previous else 0
        if cache.SHORT_TTL < idle <= cache.LONG_TTL:
            if wanted == "1h" and step.broke and step.broke.cause == cache.IDLE:
                saved = min(step.broke.tokens, write)
                read, write = read + saved, write - saved
                self.outcome.counts["breaks_avoided"] += step.selected
            elif wanted == "5m" and self.ttl == cache.LONG_TTL and read:
                read, write = 0, write + read
                self.outcome.counts["breaks_added"] += step.selected
        self.ttl = cache.ttl_after(request, self.ttl)
        hour = write if wanted == "1h" else 0
        return replace(request, cache_read=read, cache_write=write, cache_write_1h=hour)

    def _compacted(self, request: Request, step: RequestCost) -> list[Request]:
        limit = self.change.compact_at
        if not (limit and self.previous and request.context > limit) or step.compacted:
            return []
        startup = max(0, step.startup - self.cut_startup)
        if startup + SUMMARY > 0.8 * request.context:
            return []  # It would free too little to be worth doing, and then be due again at once.
        freed = request.context - startup - SUMMARY
        self.cut_history += freed
        read = min(startup, request.cache_read)
        after = _without(request, request.cache_read - read, request.cache_read - read)
        after = _resized(after, startup + SUMMARY - read)
        return [replace(request, output=SUMMARY), after]


def _without(request: Request, cached: int, total: int) -> Request:
    """The request with `total` fewer tokens, `cached` of them from its cache reads."""
    if not total:
        return request
    cached = min(cached, request.cache_read)
    tail = request.cache_write + request.input - (total - cached)
    smaller = replace(request, cache_read=max(0, request.cache_read - cached + min(0, tail)))
    return _resized(smaller, max(0, tail))


def _resized(request: Request, tail: int) -> Request:
    """The request with an uncached part of this size, paid for in the same way."""
    if not request.cache_write:
        return replace(request, input=tail)
    write = max(0, tail - request.input)
    hour = write * request.cache_write_1h // request.cache_write
    return replace(request, input=tail - write, cache_write=write, cache_write_1h=hour)

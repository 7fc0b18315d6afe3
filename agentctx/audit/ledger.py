"""Replays one thread, and traces each billed token to what put it in the context.

The growth of the measured context between two requests is shared among what arrived between
them, by size. So totals are measured, and only the split within one step is estimated.
"""

from dataclasses import dataclass, field

from agentctx.audit import cache, causes, subjects
from agentctx.audit.call_analysis import CallAnalysis
from agentctx.audit.selection import Selection
from agentctx.audit.subjects import key
from agentctx.audit.window import Slice, Window, shares
from agentctx.core.events import Call, Item, Request, Result
from agentctx.core.prices import PriceTable
from agentctx.core.rates import Rates
from agentctx.store.timelines import Timeline

CHARS_PER_TOKEN = 3.5
FRAMING = 20  # Tokens around each message.
IMAGE = 1500  # Tokens.
# Growth beyond this multiple of the estimate, plus the slack, is not blamed on what we can see.
STRETCH = 2.5
SLACK = 300
FREE = Rates(0, 0, 0, 0, 0, 0)

Arrival = tuple[Slice, int]  # With its estimated size.


@dataclass(slots=True)
class RequestCost:
    """One request, and what the replay learned about its cost."""

    request: Request
    rates: Rates | None
    selected: bool
    calls: list[Call] = field(default_factory=list)
    carried: int = 0  # Tokens that the request before had sent too.
    startup: int = 0  # The part of the context that is there from the start.
    compacted: bool = False
    compacted_by_hand: bool = False
    broke: cache.Break | None = None
    blind_cost: int = 0  # What it paid above cache prices in a thread that never used the cache.
    retry_cost: int = 0  # What it cost, if all that it did was to repeat a failed call.

    @property
    def usage(self) -> tuple[int, ...]:
        """The fields of `Totals`."""
        r, cost = self.request, self.rates.cost(self.request) if self.rates else 0
        counts = r.input, r.cache_read, r.cache_write, r.cache_write_1h, r.output
        return 1, *counts, cost, int(not self.rates)


@dataclass(slots=True)
class ThreadCosts:
    steps: list[RequestCost] = field(default_factory=list)
    slices: list[Slice] = field(default_factory=list)
    inherited: bool = False
    blind: bool = False

    @property
    def turns(self) -> list[RequestCost]:
        return [step for step in self.steps if not step.request.purpose]


def replay(
    timeline: Timeline,
    analysis: CallAnalysis,
    project: str,
    prices: PriceTable,
    selection: Selection,
) -> ThreadCosts:
    return _Replay(timeline, analysis, project).run(prices, selection)


class _Replay:
    def __init__(self, timeline: Timeline, analysis: CallAnalysis, project: str) -> None:
        self.timeline, self.analysis, self.project = timeline, analysis, project
        self.costs = ThreadCosts()
        self.window = Window()
        self.previous: Request | None = None
        self.output: Slice | None = None
        self.ttl = cache.SHORT_TTL
        self.startup = 0

    def run(self, prices: PriceTable, selection: Selection) -> ThreadCosts:
        costs = self.costs
        gaps: list[list[Item | Result]] = [[]]
        calls: list[Call] = []
        for event in self.timeline.events:
            if isinstance(event, Request):
                step = RequestCost(event, prices.rates(event), selection.holds(event.at, event))
                costs.steps.append(step)
                if not event.purpose:
                    calls = step.calls
                    gaps.append([])
            elif isinstance(event, Call):
                calls.append(event)
            else:
                gaps[-1].append(event)
        costs.blind = cache.is_blind([step.request for step in costs.turns])
        pending = iter(gaps)
        for index, step in enumerate(costs.steps):
            if step.request.purpose:
                self._side_request(step)
            else:
                self._turn(index, step, next(pending))
        self.window.settle()
        return costs

    def _slice(self, cause: str, call: Call | None = None) -> Slice:
        piece = Slice(cause, call)
        self.costs.slices.append(piece)
        return piece

    def _side_request(self, step: RequestCost) -> None:
        if step.selected:
            request = step.request
            piece = self._slice(causes.PURPOSES[request.purpose])
            piece.tokens = request.tokens
            piece.cost = (rates := step.rates or FREE).cost(request)
            piece.new_tokens, piece.new_cost = request.output, request.output * rates.output
            if request.purpose == "averaged":  # Only what came from the cache was surely resent.
                piece.new_tokens = request.tokens - request.cache_read
                piece.new_cost = piece.cost - request.cache_read * rates.cache_read

    def _turn(self, index: int, step: RequestCost, events: list[Item | Result]) -> None:
        request, rates, window = step.request.single_pass(), step.rates or FREE, self.window
        kinds = [event.kind if isinstance(event, Item) else "" for event in events]
        step.compacted = "compaction" in kinds
        if step.compacted:
            last = len(kinds) - kinds[::-1].index("compaction")
            step.compacted_by_hand = getattr(events[last - 1], "label", "") == "manual"
            del events[:last]
            self.output = None
            window.shrink(window.startup_size)
        self.costs.inherited |= self.previous is None and ("inherited" in kinds or step.compacted)
        arrivals = [arrival for event in events for arrival in self._arrivals(event)]
        placed = self._share(request.context, arrivals, step.compacted)
        step.carried = window.size

        rebuilt = 0
        if self.previous and not step.compacted and not self.costs.blind:
            rebuilt = cache.lost(self.previous, request, step.carried)
        if step.selected and not rebuilt:
            self._blame(step, rates)
        for piece, size in sorted(placed, key=lambda pair: not pair[0].startup):
            window.push(piece, size, index)
        changed = self.previous is None or step.compacted or step.carried < self.previous.context
        step.startup = window.startup_size if changed else self.startup
        self.startup = step.startup

        output = self._slice(causes.output_cause(step.calls, self.timeline, self.project))
        edits = [call for call in step.calls if call.kind == "edit"]
        output.is_output, output.call = True, next(iter(edits or step.calls), None)
        if step.selected:
            output.tokens, output.cost = request.output, request.output * rates.output
            output.new_tokens, output.new_cost = output.tokens, output.cost
            window.note_new(len(placed), request, rates)
            cost = window.charge(request, rates, rebuilt)
            self._note_break(step, rebuilt, cost, "toolchange" in kinds or "tools" in kinds)
            self._extras(step.request, request, rates)
        self.ttl = cache.ttl_after(request, self.ttl)
        self.previous, self.output = request, output

    def _extras(self, billed: Request, once: Request, rates: Rates) -> None:
        """Book what a response paid beside its one pass over the context and its output."""
        if billed is not once:
            piece = self._slice(key("subagents", "context sent again after an advisor"))
            piece.tokens, piece.cost = (
                billed.tokens - once.tokens,
                rates.cost(billed) - rates.cost(once),
            )
        if billed.searches:
            fees = self._slice(key("other_tools", "web search fees"))
            fees.cost = fees.new_cost = billed.searches * rates.search

    def _blame(self, step: RequestCost, rates: Rates) -> None:
        request = step.request
        if self.costs.blind:
            paid = rates.cache_write if request.cache_write >= step.carried else rates.input
            step.blind_cost = self.window.blame(max(0, paid - rates.cache_read))
        elif step.calls and all(self.analysis.waste.get(c.id) == "retry" for c in step.calls):
            step.retry_cost = self.window.blame(min(rates.cache_read, rates.input))

    def _note_break(self, step: RequestCost, rebuilt: int, cost: int, tools_changed: bool) -> None:
        request, rates = step.request.single_pass(), step.rates or FREE
        if self.previous and rebuilt:
            why = cache.cause(self.previous, request, self.ttl, tools_changed)
            step.broke = cache.Break(why, rebuilt, max(0, cost - rebuilt * rates.cache_read))
            piece = self._slice(key("cache_rebuilds", why))
            piece.tokens, piece.cost = rebuilt, cost
        elif self.previous and step.compacted:
            # What is written here is new text, so the ledger has it under compaction.
            fresh = request.input + request.cache_write
            paid = rates.cost(request) - request.output * rates.output
            extra = max(0, paid - request.context * rates.cache_read)
            step.broke = cache.Break(cache.COMPACTION, fresh, extra)

    def _arrivals(self, event: Item | Result) -> list[Arrival]:
        estimate = int(event.size / CHARS_PER_TOKEN) + FRAMING
        if isinstance(event, Item):
            if not event.size and event.kind != "image":
                return []
            first = self.previous is None
            piece = self._slice(causes.item_cause(event, first, self.timeline, self.project))
            piece.item, piece.startup = event, piece.cause.startswith("startup")
            piece.server = event.label if event.kind == "tools" else ""
            return [(piece, IMAGE if event.kind == "image" else estimate)]
        call = self.timeline.calls.get(event.id)
        named = causes.result_causes(call, self.timeline, self.project)
        found = [(self._slice(cause, call), estimate // len(named) + 1) for cause in named]
        for piece, _ in found:
            piece.chars = event.size
        if event.images:
            source = subjects.tool(call) if call else "tool results"
            found.append((self._slice(key("images", source), call), IMAGE * event.images))
        return found

    def _share(self, context: int, arrivals: list[Arrival], compacted: bool) -> list[Arrival]:
        """Return sizes for the new slices that, with the window, add up to the measured context."""
        placed: list[Arrival] = []
        window, previous = self.window, self.previous
        if previous and self.output:
            seen = int(previous.visible / CHARS_PER_TOKEN) + 1
            room = context - window.size - sum(size for _, size in arrivals) // 3
            # Some versions log too little output, and thinking is not always sent back.
            if seen // 2 <= previous.output <= room:
                placed.append((self.output, previous.output))
            else:
                arrivals = [(self.output, seen + FRAMING), *arrivals]
        weights = [size for _, size in arrivals]
        if context < window.size:
            window.shrink(max(min(window.startup_size, context), context - sum(weights)))
        growth = context - window.size - sum(size for _, size in placed)

        if previous is None or compacted:
            explained = min(growth, sum(weights))
            if explained > 0.8 * growth:
                explained = growth  # The rest is within the estimate's own error.
        elif arrivals:
            explained = min(growth, int(STRETCH * sum(weights)) + SLACK)
        else:
            explained = 0
        placed += zip((piece for piece, _ in arrivals), shares(explained, weights), strict=True)
        if growth > explained:
            placed.insert(0, (self._remainder(compacted), growth - explained))
        return placed

    def _remainder(self, compacted: bool) -> Slice:
        if self.previous:
            return self._slice(causes.KEPT if compacted else causes.UNEXPLAINED)
        piece = self._slice(causes.INHERITED if self.costs.inherited else causes.UNSEEN_STARTUP)
        piece.startup = True
        return piece

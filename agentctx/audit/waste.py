"""Sorts a session's cost into pools of possible waste. Each slice goes into one pool at most,
so the findings that draw on them never count a token twice.
"""

from typing import NamedTuple

from agentctx.audit import call_analysis, causes, subjects
from agentctx.audit.sessions import Replayed, Thread
from agentctx.audit.stats import Reads, SessionStats, enter
from agentctx.audit.subjects import SEPARATOR, key, subject
from agentctx.audit.window import Slice
from agentctx.core.events import Call
from agentctx.core.settings import Audit

BLOAT_GROWTH = 5  # Times the first request's context.
BLOAT_TOKENS = 50_000


class Entry(NamedTuple):
    subject: str
    occurrences: int
    sessions: int
    tokens: int
    cost: int


def entries(stats: SessionStats, pool: str) -> list[Entry]:
    """Return the entries of a pool, the most expensive first."""
    prefix = pool + SEPARATOR
    found = [
        Entry(name[len(prefix) :], *row)
        for name, row in stats.pools.items()
        if name.startswith(prefix)
    ]
    return sorted(found, key=lambda e: (-e.cost, -e.tokens, -e.occurrences, e.subject))


def fill(
    stats: SessionStats, replayed: Replayed, calls: list[tuple[Thread, Call]], thresholds: Audit
) -> None:
    project = replayed.session.project
    edited = {
        subjects.file(path, thread.timeline, project)
        for thread in replayed.threads
        for call in thread.timeline.calls.values()
        for path in call_analysis.edited(call, thread.timeline)
    }
    stats.edited = sorted(edited)
    for file in stats.files.keys() - edited:
        enter(stats.files, file, *Reads(reference_sessions=1))
    for thread, call in calls:
        if waste := thread.analysis.waste.get(call.id):
            _pool(stats, waste, subjects.call_subject(call, thread.timeline, project), 1, 0, 0)
        if call.kind == "mcp":
            _pool(stats, "called", subject("server", call.server), 1, 0, 0)
    for thread in replayed.threads:
        _Sorter(stats, thread, project, thresholds).run()
    for row in stats.pools.values():
        row[1] = 1


def _pool(
    stats: SessionStats, pool: str, about: str, occurrences: int, tokens: int, cost: int
) -> None:
    enter(stats.pools, key(pool, about), occurrences, 0, tokens, cost)


class _Sorter:
    def __init__(
        self, stats: SessionStats, thread: Thread, project: str, thresholds: Audit
    ) -> None:
        self.stats, self.thread, self.project = stats, thread, project
        self.biggest = thresholds.big_result_bytes
        self.oversized: set[int] = set()

    def run(self) -> None:
        stats, costs = self.stats, self.thread.costs
        for step in costs.steps:
            if step.retry_cost:
                _pool(stats, "retry", self._about(step.calls[0]), 0, step.carried, step.retry_cost)
            if step.selected and costs.blind and self.thread.timeline.main:
                _pool(stats, "blind", "", 0, step.carried, step.blind_cost)
        rest = [piece for piece in costs.slices if piece.tokens and not self._claim(piece)]

        sizes = [step.request.context for step in costs.turns if step.selected]
        if sizes and self.thread.timeline.main:
            limit = max(BLOAT_TOKENS, BLOAT_GROWTH * costs.turns[0].request.context)
            if excess := sum(max(0, size - limit) for size in sizes):
                carried = [piece for piece in rest if piece.sent and not piece.is_output]
                tokens = sum(piece.tokens for piece in carried) * excess // sum(sizes)
                cost = sum(piece.cost - piece.blamed for piece in carried) * excess // sum(sizes)
                _pool(stats, "bloat", "", 1, tokens, cost)

    def _about(self, call: Call) -> str:
        return subjects.call_subject(call, self.thread.timeline, self.project)

    def _claim(self, piece: Slice) -> bool:
        """Put the slice into the pool that it belongs to, and return whether there is one."""
        stats, call, main = self.stats, piece.call, self.thread.timeline.main
        tokens, cost = piece.tokens, max(0, piece.cost - piece.blamed)
        if piece.server:
            _pool(stats, "server", subject("server", piece.server), 0, tokens, cost)
            return True
        if piece.startup:
            if main and piece.cause != causes.INHERITED:
                _pool(stats, "startup", "", 0, tokens, cost)
            return True
        if call is None:
            return False

        big = piece.chars > self.biggest
        first = big and call.id not in self.oversized
        if big:
            self.oversized.add(call.id)
            stats.count("oversized_results", first)
            if main:
                stats.count("carried_tokens", piece.tokens)
                stats.count("carried_cost", piece.cost)
        waste = self.thread.analysis.waste.get(call.id)
        if waste and (waste != "churn" or piece.is_output):
            _pool(stats, waste, self._about(call), 0, tokens, cost)
            return True
        if piece.is_output:
            return False
        if big:
            # Only the part above the threshold is oversized. The rest may be in another pool.
            over = piece.chars - self.biggest
            part = tokens * over // piece.chars, cost * over // piece.chars
            _pool(stats, "oversized", self._about(call), int(first), *part)
            tokens, cost = tokens - part[0], cost - part[1]
        return self._claim_reading(piece, call, tokens, cost) or big

    def _claim_reading(self, piece: Slice, call: Call, tokens: int, cost: int) -> bool:
        early = call.id in self.thread.analysis.early and bool(self.stats["edit_sessions"])
        file = piece.cause.rpartition(SEPARATOR)[2]
        row = self.stats.files.get(file) if call.kind == "read" else None
        if row and Reads._make(row).reference_sessions:
            more = Reads(tokens=tokens, cost=cost)
            if early:
                more = more._replace(early_tokens=tokens, early_cost=cost)
            enter(self.stats.files, file, *more)
        elif early and (call.kind == "search" or (call.kind == "read" and row is None)):
            _pool(self.stats, "orientation", "", 0, tokens, cost)
        else:
            return False
        return True

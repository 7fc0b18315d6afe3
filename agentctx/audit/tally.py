"""Counts what one replayed session did. `docs/reference/metrics.md` defines each figure."""

from collections import Counter
from collections.abc import Iterator

from agentctx.audit import cache, call_analysis, causes, subjects, waste
from agentctx.audit.selection import Selection
from agentctx.audit.sessions import Replayed, Rules, Thread
from agentctx.audit.stats import Incident, Reads, SessionStats, enter
from agentctx.core.events import Call, Request
from agentctx.core.totals import add_up

STORM = 3  # Breaks in one session that neither a pause nor a compaction explains.
WRITE_WEIGHT, READ_WEIGHT = 1.25, 0.1


def tally(replayed: Replayed, rules: Rules) -> SessionStats:
    stats = SessionStats()
    steps = [step for thread in replayed.threads for step in thread.costs.steps if step.selected]
    calls = [(t, call) for t in replayed.threads for call in selected_calls(t, replayed.selection)]
    if not (steps or calls or _is_unmeasured(replayed)):
        return stats
    stats.usage = list(add_up(step.usage for step in steps))
    stats.count("sessions")
    stats.count("measured_sessions", bool(steps))
    stats.count("cached_sessions", any(step.request.cache_read for step in steps))
    _calls(stats, calls, replayed)
    for thread in replayed.threads:
        enter_ledger(stats, thread)
        _cache(stats, thread, replayed.session.native)
        _effective(stats, thread, replayed, rules)
        if thread.timeline.main:
            _growth(stats, thread)
        else:
            stats.count("subagents", any(step.selected for step in thread.costs.turns))
    unforced = [b for b in stats.breaks if b.cause not in (cache.IDLE, cache.COMPACTION)]
    if len(unforced) >= STORM:
        stats.count("storm_sessions")
        for incident in unforced:
            incident.storm = True
    waste.fill(stats, replayed, calls, rules.thresholds)
    stats.counts = {name: amount for name, amount in stats.counts.items() if amount}
    return stats


def _is_unmeasured(replayed: Replayed) -> bool:
    """Return whether a session of an agent that logs no usage has events in the selection.

    A prompt that was never answered is no session, but a Cursor chat without tools is one.
    """
    return not replayed.session.metered and any(
        replayed.selection.holds(event.at, None)
        for thread in replayed.threads
        for event in thread.timeline.events
    )


def selected_calls(thread: Thread, selection: Selection) -> Iterator[Call]:
    request = None
    for event in thread.timeline.events:
        if isinstance(event, Request):
            request = event
        elif isinstance(event, Call) and selection.holds(event.at, request):
            yield event


def _calls(stats: SessionStats, calls: list[tuple[Thread, Call]], replayed: Replayed) -> None:
    edits: Counter[str] = Counter()
    reads: Counter[str] = Counter()
    for thread, call in calls:
        timeline, verdict = thread.timeline, thread.analysis.waste.get(call.id)
        edits.update(call_analysis.edited(call, timeline))
        if paths := dict.fromkeys(target.path for target in call_analysis.read(call, timeline)):
            reads.update(subjects.file(p, timeline, replayed.session.project) for p in paths)
            stats.count("main_reads", len(paths) if timeline.main else 0)
            stats.count("early_reads", len(paths) if call.id in thread.analysis.early else 0)
        if call.kind == "search":
            stats.count("searches")
        if verdict == "redundant":
            stats.count("redundant_reads" if timeline.main else "subagent_redundant_reads")
        elif verdict in ("failed", "retry"):
            stats.count("failed_calls")
            stats.count("retries", verdict == "retry")
    for file, count in reads.items():
        enter(stats.files, file, *Reads(count, sessions=1))
    stats.count("reads", reads.total())
    stats.count("edits", edits.total())
    stats.count("edit_churn", edits.total() - len(edits))
    stats.count("read_to_edit", stats["early_reads"] / max(edits.total(), 1))
    if edits:
        stats.count("edit_sessions")
        stats.count("measured_edit_sessions", stats["measured_sessions"])
        stats.count("edit_session_early_reads", stats["early_reads"])


def enter_ledger(stats: SessionStats, thread: Thread) -> None:
    own = thread.timeline.main or not thread.costs.turns
    for piece in thread.costs.slices:
        if piece.tokens or piece.cost:
            cause = piece.cause if own else causes.in_subagent(piece.cause)
            new = min(piece.new_tokens, piece.tokens), min(piece.new_cost, piece.cost)
            enter(stats.ledger, cause, piece.tokens, piece.cost, *new)


def _cache(stats: SessionStats, thread: Thread, session: str) -> None:
    turns, main = thread.costs.turns, thread.timeline.main
    for previous, step in zip([*turns[:1], *turns], turns, strict=False):
        if not step.selected:
            continue
        request = step.request
        if main:
            stats.count("main_writes", request.cache_write)
            stats.count("compactions", step.compacted)
        if step.broke:
            idle = request.at - previous.request.at
            stats.breaks.append(Incident(session, request.at, *step.broke, idle, main))
            if main and not step.compacted:
                stats.count("break_writes", request.cache_write)
    if main and thread.costs.blind and any(step.selected for step in turns):
        stats.count("blind_sessions")


def _effective(stats: SessionStats, thread: Thread, replayed: Replayed, rules: Rules) -> None:
    given = rules.prices.overrides
    write = WRITE_WEIGHT if given.write_multiple is None else given.write_multiple
    read = READ_WEIGHT if given.read_multiple is None else given.read_multiple
    early = True
    total = before = 0.0
    for step in thread.costs.steps:
        request = step.request
        early = early and request.at <= replayed.edits.first
        early = early and not any(
            call_analysis.edited(call, thread.timeline) for call in step.calls
        )
        if step.selected:
            effective = request.input + write * request.cache_write + read * request.cache_read
            total += effective
            before += effective if early else 0
    stats.count("effective", total)
    if stats["measured_edit_sessions"]:
        stats.count("edit_effective", total)
        stats.count("pre_edit_effective", before)


def _growth(stats: SessionStats, thread: Thread) -> None:
    turns = thread.costs.turns
    sizes = [step.request.context for step in turns if step.selected]
    if not sizes:
        return
    first = turns[0].request.context
    if turns[0].selected and not thread.costs.inherited:
        stats.count("started_sessions")
        stats.count("startup_context", first)
    if len(sizes) >= 2 and first:
        stats.count("grown_sessions")
        stats.count("growth", max(sizes) / first)
    if len(sizes) >= 6 and (total := sum(sizes)):
        stats.count("long_sessions")
        tail = sum(sizes[2 * len(sizes) // 3 :])
        stats.count("tail_share", tail / total)

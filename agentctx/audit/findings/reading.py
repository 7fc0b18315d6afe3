"""Findings about what was read, and how much of it stayed in the context."""

from agentctx.audit.findings.base import Case, Finding, amount, occurrences
from agentctx.audit.waste import BLOAT_GROWTH
from agentctx.core.formats import count, percent, plural

HIGH_SHARE = 0.25
MANY_READS = 5  # Before the first edit. With fewer, a high share only means short sessions.


def repeated_reads(case: Case) -> Finding | None:
    """A session has to read a file that it goes on to edit, so only the others count."""
    reads = case.figures.reads()
    shared = {file: row for file, row in reads.items() if row.reference_sessions > 1}
    if not shared:
        return None
    ranked = sorted(shared, key=lambda f: (-shared[f].cost, -shared[f].reference_sessions, f))
    repeats = [(row, row.reference_sessions) for row in shared.values()]
    return Finding(
        "Sessions keep reading the same files",
        f"{plural(len(shared), 'file')} read for reference in two or more sessions. The dearest: "
        f"{case.listing(ranked)} (the first in {shared[ranked[0]].reference_sessions} sessions).",
        "Put what those sessions need from them, in a few lines, in CLAUDE.md or AGENTS.md.",
        "`agentctx audit --layer repeated` should stop listing them for new sessions.",
        len(shared),
        "file",
        sum(row.tokens * (times - 1) // times for row, times in repeats),
        sum(row.cost * (times - 1) // times for row, times in repeats),
    )


def high_orientation(case: Case) -> Finding | None:
    figures, share = case.figures, case.metrics["pre_edit_share"]
    reads = figures["edit_session_early_reads"] / (figures["edit_sessions"] or 1)
    if share is None or share < HIGH_SHARE or reads < MANY_READS:
        return None
    tokens, cost = amount(case.pool("orientation"))
    alone = [row for row in figures.reads().values() if row.reference_sessions == 1]
    excess = 1 - HIGH_SHARE / share
    return Finding(
        "Much is spent before the first edit",
        f"{percent(share)} of input went before the first edit, after {reads:.1f} reads on average"
        f"{' (preliminary: few sessions)' if case.metrics['pre_edit_preliminary'] else ''}.",
        "Name the files to change in the prompt, and keep a short map of the repository in "
        "CLAUDE.md or AGENTS.md.",
        "The pre-edit share should fall in `agentctx audit --compare BEFORE AFTER`.",
        case.metrics["measured_edit_sessions"],
        "session",
        int((tokens + sum(row.early_tokens for row in alone)) * excess),
        int((cost + sum(row.early_cost for row in alone)) * excess),
    )


def redundant_reads(case: Case) -> Finding | None:
    entries = case.pool("redundant")
    if (reads := occurrences(entries)) < 2:
        return None
    return Finding(
        "Lines were read again while still in context",
        f"{plural(reads, 'read')} repeated lines with no edit or compaction between: "
        f"{case.listing(entry.subject for entry in entries)}.",
        "Tell the agent, in its instruction file, not to re-read a file unless it has changed.",
        "`agentctx audit --layer redundant` should be empty for new sessions.",
        reads,
        "read",
        *amount(entries),
    )


def oversized_results(case: Case) -> Finding | None:
    if not (entries := case.pool("oversized")):
        return None
    limit, results = case.thresholds.big_result_bytes, occurrences(entries)
    return Finding(
        "Large results stay in the context",
        f"{plural(results, 'result')} over {limit:,} characters, sent again with each later "
        f"request. The dearest: {case.listing(entry.subject for entry in entries)}.",
        "Have large files read by line range, or split them; pipe noisy commands through `tail`.",
        f"`agentctx whatif --cap-result {max(1, limit // 4)}` estimates the effect; "
        "`agentctx audit --layer carried` shows what remains.",
        results,
        "result",
        *amount(entries),
    )


def context_bloat(case: Case) -> Finding | None:
    entries, growth = case.pool("bloat"), case.metrics["context_growth"]
    if not entries or growth is None or growth <= BLOAT_GROWTH:
        return None
    sessions = occurrences(entries)
    return Finding(
        "Sessions run on with a very large context",
        f"Context grew {growth:.1f}-fold on average; {plural(sessions, 'session')} passed "
        f"{BLOAT_GROWTH} times their starting size, carrying {count(amount(entries)[0])} tokens "
        "above it.",
        "Start a new session, or compact, between unrelated tasks.",
        "`agentctx whatif --compact-at 100000` estimates the effect, which can be a loss.",
        sessions,
        "session",
        *amount(entries),
    )

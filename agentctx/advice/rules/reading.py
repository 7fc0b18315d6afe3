"""Findings about what was read, and how much of it stayed in the context."""

from agentctx.advice.advice import Advice, Waste
from agentctx.advice.evidence import Evidence, amount, occurrences
from agentctx.audit.waste import BLOAT_GROWTH
from agentctx.core.formats import count, percent, plural

HIGH_SHARE = 0.25
MANY_READS = 5  # Before the first edit. With fewer, a high share only means short sessions.


def repeated_reads(evidence: Evidence) -> Advice | None:
    """Return advice on files that session after session reads.

    A session has to read a file that it goes on to edit, so only the others count.
    """
    reads = evidence.stats.reads()
    shared = {file: row for file, row in reads.items() if row.reference_sessions > 1}
    if not shared:
        return None
    ranked = sorted(shared, key=lambda f: (-shared[f].cost, -shared[f].reference_sessions, f))
    repeats = [(row, row.reference_sessions) for row in shared.values()]
    return Advice(
        "Sessions keep reading the same files",
        f"{plural(len(shared), 'file')} read for reference in two or more sessions. "
        f"Most expensive: {evidence.listing(ranked)} (the first in "
        f"{shared[ranked[0]].reference_sessions} sessions).",
        "Put what those sessions need from them, in a few lines, in CLAUDE.md or AGENTS.md.",
        "`agentctx audit --layer repeated` should stop listing them for new sessions.",
        len(shared),
        "file",
        Waste(
            sum(row.tokens * (times - 1) // times for row, times in repeats),
            sum(row.cost * (times - 1) // times for row, times in repeats),
        ),
    )


def high_orientation(evidence: Evidence) -> Advice | None:
    figures, share = evidence.stats, evidence.metrics["pre_edit_share"]
    reads = figures["edit_session_early_reads"] / (figures["edit_sessions"] or 1)
    if share is None or share < HIGH_SHARE or reads < MANY_READS:
        return None
    tokens, cost, _ = amount(evidence.pool("orientation"))
    alone = [row for row in figures.reads().values() if row.reference_sessions == 1]
    excess = 1 - HIGH_SHARE / share
    return Advice(
        "Much is spent before the first edit",
        f"{percent(share)} of input went before the first edit, after {reads:.1f} reads on average"
        f"{' (preliminary: few sessions)' if evidence.metrics['pre_edit_preliminary'] else ''}.",
        "Name the files to change in the prompt, and keep a short map of the repository in "
        "CLAUDE.md or AGENTS.md.",
        "The pre-edit share should fall in `agentctx audit --compare BEFORE AFTER`.",
        evidence.metrics["measured_edit_sessions"],
        "session",
        Waste(
            int((tokens + sum(row.early_tokens for row in alone)) * excess),
            int((cost + sum(row.early_cost for row in alone)) * excess),
        ),
    )


def redundant_reads(evidence: Evidence) -> Advice | None:
    entries = evidence.pool("redundant")
    if (reads := occurrences(entries)) < 2:
        return None
    return Advice(
        "Lines were read again while still in context",
        f"{plural(reads, 'read')} repeated lines with no edit or compaction between: "
        f"{evidence.listing(entry.subject for entry in entries)}.",
        "Tell the agent, in its instruction file, not to re-read a file unless it has changed.",
        "`agentctx audit --layer redundant` should be empty for new sessions.",
        reads,
        "read",
        amount(entries),
    )


def oversized_results(evidence: Evidence) -> Advice | None:
    if not (entries := evidence.pool("oversized")):
        return None
    limit, results = evidence.thresholds.big_result_bytes, occurrences(entries)
    return Advice(
        "Large results stay in the context",
        f"{plural(results, 'result')} over {limit:,} characters, sent again with each later "
        f"request. Most expensive: {evidence.listing(entry.subject for entry in entries)}.",
        "Have large files read by line range, or split them; pipe noisy commands through `tail`.",
        f"`agentctx whatif --cap-result {max(1, limit // 4)}` estimates the effect; "
        "`agentctx audit --layer carried` shows what remains.",
        results,
        "result",
        amount(entries),
    )


def context_bloat(evidence: Evidence) -> Advice | None:
    entries, growth = evidence.pool("bloat"), evidence.metrics["context_growth"]
    if not entries or growth is None or growth <= BLOAT_GROWTH:
        return None
    sessions = occurrences(entries)
    return Advice(
        "Sessions run on with a very large context",
        f"Context grew {growth:.1f}-fold on average; {plural(sessions, 'session')} passed "
        f"{BLOAT_GROWTH} times their starting size, carrying {count(amount(entries)[0])} tokens "
        "above it.",
        "Start a new session between unrelated tasks.",
        "`agentctx whatif --fresh-after-commit` prices that. It can be a loss.",
        sessions,
        "session",
        amount(entries),
    )

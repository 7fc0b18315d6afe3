"""One class of waste, opened down to the sessions, files, commands or breaks behind it."""

from collections.abc import Callable, Iterable
from datetime import tzinfo
from typing import NamedTuple

from agentctx.api.layer import LayerName, LayerRow
from agentctx.audit import waste
from agentctx.audit.metrics import ratio
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import SEPARATOR, Namer
from agentctx.core import clock
from agentctx.core.totals import dollars
from agentctx.store.queries import Session

Rows = list[LayerRow]


class Evidence(NamedTuple):
    stats: SessionStats
    sessions: Iterable[tuple[Session, SessionStats]]
    name: Namer
    zone: tzinfo


def _orientation(evidence: Evidence) -> Rows:
    rows: Rows = [
        {
            "session": session.native,
            "started": clock.iso(session.first_at, evidence.zone),
            "reads_before_first_edit": int(stats["early_reads"]),
            "edits": int(stats["edits"]),
            "pre_edit_share": ratio(stats["pre_edit_effective"], stats["edit_effective"]),
        }
        for session, stats in evidence.sessions
        if stats["early_reads"]
    ]
    return sorted(rows, key=lambda row: -row["reads_before_first_edit"])


def _repeated(evidence: Evidence) -> Rows:
    rows: Rows = [
        {
            "file": evidence.name(file),
            "sessions": row.sessions,
            "reads": row.reads,
            "reference_sessions": row.reference_sessions,
            "tokens": row.tokens,
            "cost_usd": dollars(row.cost),
        }
        for file, row in sorted(evidence.stats.reads().items())
        if row.sessions > 1
    ]
    return sorted(rows, key=lambda row: (-row["sessions"], -row["cost_usd"]))


def _pooled(pool: str) -> Callable[[Evidence], Rows]:
    return lambda evidence: [_row(e, evidence) for e in waste.entries(evidence.stats, pool)]


def _row(entry: waste.Entry, evidence: Evidence) -> LayerRow:
    return {
        "subject": evidence.name(entry.subject),
        "count": entry.occurrences,
        "sessions": entry.sessions,
        "tokens": entry.tokens,
        "cost_usd": dollars(entry.cost),
    }


def _retries(evidence: Evidence) -> Rows:
    again = {entry.subject: entry for entry in waste.entries(evidence.stats, "retry")}
    first = {entry.subject: entry for entry in waste.entries(evidence.stats, "failed")}
    rows: Rows = []
    for subject in first | again:
        found = [table[subject] for table in (first, again) if subject in table]
        both = waste.Entry(
            subject,
            sum(entry.occurrences for entry in found),
            max(entry.sessions for entry in found),
            sum(entry.tokens for entry in found),
            sum(entry.cost for entry in found),
        )
        retries = again[subject].occurrences if subject in again else 0
        rows.append(_row(both, evidence) | {"retries": retries})
    return sorted(rows, key=lambda row: (-row["retries"], -row["cost_usd"]))


def _cache(evidence: Evidence) -> Rows:
    rows: Rows = [
        {
            "session": each.session,
            "at": clock.iso(each.at, evidence.zone),
            "thread": "main" if each.main else "subagent",
            "cause": each.cause,
            "idle_seconds": each.idle // 1000,
            "tokens": each.tokens,
            "extra_usd": dollars(each.extra),
        }
        for each in evidence.stats.breaks
    ]
    return sorted(rows, key=lambda row: (-row["extra_usd"], -row["tokens"]))


def _startup(evidence: Evidence) -> Rows:
    rows: Rows = [
        {
            "subject": ": ".join(map(evidence.name, cause.split(SEPARATOR)[1:])),
            "tokens": tokens,
            "cost_usd": dollars(cost),
        }
        for cause, (tokens, cost, *_) in sorted(evidence.stats.ledger.items())
        if cause.startswith("startup")
    ]
    return sorted(rows, key=lambda row: (-row["cost_usd"], -row["tokens"]))


LAYERS: dict[LayerName, Callable[[Evidence], Rows]] = {
    "orientation": _orientation,
    "repeated": _repeated,
    "redundant": _pooled("redundant"),
    "carried": _pooled("oversized"),
    "retries": _retries,
    "churn": _pooled("churn"),
    "cache": _cache,
    "startup": _startup,
}

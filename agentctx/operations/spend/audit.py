"""The audit, one of its layers, or one session. All of them read the same statistics."""

from collections.abc import Iterable
from datetime import timedelta

from agentctx.advice.listing import Listing, findings_in
from agentctx.api.audit import AUDIT, LATEST_HISTORY, Audit, Explained, Latest
from agentctx.api.base import BesideTotals, Ingested
from agentctx.api.layer import LAYER, Layer, LayerParams
from agentctx.api.scope import ScopeParams
from agentctx.api.sessions import SESSION, Described, SessionAudit, SessionParams
from agentctx.audit import layers, sessions, tally, waterfall
from agentctx.audit.subjects import Namer
from agentctx.audit.tree import tree
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.operations import skims
from agentctx.operations.advice import instructions
from agentctx.operations.advice.gathering import advice_for
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery, Query
from agentctx.operations.spend import gaps
from agentctx.operations.spend.usage import unpriced_models
from agentctx.store import queries
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope, Session

BREADTH = 10  # Children shown for each line of the ledger.


@handles(AUDIT)
def audit(context: Context, asked: ScopeParams) -> Audit:
    query = AuditQuery(context, asked, skims_earlier=True)
    query.prepare()
    with snapshot(context.db):
        result = overview(query, advice_for(query), BREADTH)
    skims.complete_later(context)
    return result


def overview(query: AuditQuery, advice: Listing, breadth: int) -> Audit:
    context, stats = query.context, advice.evidence.stats
    unpriced = unpriced_models(context, query.scope) if stats.totals.unpriced_requests else []
    beside = gaps.beside_totals(context, query.scope)
    return {
        **query.frame(empty=not stats["sessions"]),
        **explained(advice, beside, unpriced, breadth),
    }


def explained(
    advice: Listing, beside: BesideTotals, unpriced: Iterable[str], breadth: int = BREADTH
) -> Explained:
    stats, measured, _, name, *_ = advice.evidence
    return {
        "totals": stats.totals.plain(),
        "metrics": measured,
        "ledger": tree(stats, name, breadth),
        "basis": {"totals": "measured", "ledger": "estimated"},
        **advice.advised(),
        "unpriced_models": list(map(name.model, unpriced)),
        **beside,
        "learned_models": list(map(name.model, beside["learned_models"])),
        "unmatched_prices": list(map(name.model, beside["unmatched_prices"])),
    }


@handles(LAYER)
def layer(context: Context, asked: LayerParams) -> Layer:
    query = AuditQuery(context, asked.scope)
    query.prepare()
    with snapshot(context.db):
        found, collector = query.sessions(), query.collector
        stats = collector.total(found, query.selection)
        if asked.name == "instructions":
            return instructions.layer(query, stats)
        each = collector.each(found, query.selection)
        rows = layers.LAYERS[asked.name](layers.Evidence(stats, each, query.name, context.zone))
        titled = {session.native: query.name.title(session.title) for session in found}
        for row in (row for row in rows if "session" in row):
            row["title"] = titled.get(row["session"])
        totals = stats.totals.plain()
        return {**query.frame(), "layer": asked.name, "totals": totals, "rows": rows, "month": None}


@handles(SESSION)
def session(context: Context, asked: SessionParams) -> SessionAudit:
    """Return the whole session, whatever the period."""
    query = AuditQuery(context, asked.scope._replace(days=0, since=None, until=None))
    with snapshot(context.db):
        found = _last(query) if asked.id == "last" else queries.find_session(context.db, asked.id)
        if found is None:
            raise UsageError(
                "No session is stored yet. `agentctx sources` shows where agentctx looks."
            )
        replayed = sessions.replay(context.db, found, context.prices)
        during = Scope(found.first_at - clock.BUCKET, found.last_at + 1, session=found.id)
        skims.warn_of_lacking(context, during)
        beside = gaps.beside_totals(context, during)
    name = Namer({found.project}, asked.scope.redact)
    stats, thresholds = tally.tally(replayed, query.rules), query.rules.thresholds
    threads = waterfall.Waterfall(
        replayed, thresholds.big_result_bytes, name, context.zone
    ).threads()
    unpriced = {r["model"] for t in threads for r in t["requests"] if r["cost_usd"] is None}
    return {
        "session": describe(found, name, context),
        **explained(findings_in(stats, thresholds, name), beside, sorted(unpriced)),
        "threads": threads,
        "waste": waterfall.blame(threads),
        **Ingested(ingest=query.ingest),
    }


def describe(found: Session, name: Namer, context: Context) -> Described:
    return {
        "id": found.native,
        "title": name.title(found.title),
        "agent": found.agent,
        "project": name.hide("project", found.project),
        "started": clock.iso(found.first_at, context.zone),
        "ended": clock.iso(found.last_at, context.zone),
    }


def _last(query: AuditQuery) -> Session | None:
    """Return this repository's latest session that did anything, or failing that any project's."""
    found = query.sessions()
    if not found and query.asked.repo is None:
        found = queries.sessions(query.context.db, Scope(agent=query.asked.agent))
    found = sorted(found, key=lambda session: -session.last_at)
    return next((latest for latest, _ in query.collector.each(found, query.selection)), None)


@handles(LATEST_HISTORY)
def latest_history(context: Context, asked: ScopeParams) -> Latest:
    start, query = Query(context, asked).selection[0], AuditQuery(context, asked._replace(days=0))
    with snapshot(context.db):
        last = _last(query)
    if last is None or (last.last_at >= start and query.scope.project in (None, last.project)):
        return {"found": None}
    day = clock.local(last.last_at, context.zone).date()
    first_day = day - timedelta(asked.days - 1)
    return {
        "found": {
            "since": first_day.isoformat() if last.last_at < start else None,
            "last_day": day.isoformat(),
            "all_projects": query.scope.project != last.project,
        }
    }

"""The audit and its closer views. All of them read the same figures."""

from typing import Any

from agentctx.audit import layers, sessions, tally, waterfall
from agentctx.audit.collect import Collector
from agentctx.audit.findings import findings
from agentctx.audit.findings.base import Case
from agentctx.audit.metrics import metrics
from agentctx.audit.sessions import Rules
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import Namer
from agentctx.audit.tree import tree
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.settings import Audit
from agentctx.operations.base import Context, Result
from agentctx.operations.spend import gaps
from agentctx.operations.spend.scoping import AuditQuery
from agentctx.operations.spend.usage import unpriced_models
from agentctx.store import queries
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope, Session

BREADTH = 10  # Children shown for each line of the ledger.


def audit(context: Context, **scope: Any) -> Result:
    query = AuditQuery(context, **scope)
    query.prepare()
    with snapshot(context.db):
        return overview(query, BREADTH)


def overview(query: AuditQuery, breadth: int) -> Result:
    figures = query.collector.total(query.sessions(), query.selection)
    result = explained(figures, query.rules.thresholds, query.name, breadth)
    unpriced = figures.totals.unpriced_requests
    models = unpriced_models(query.context, query.scope) if unpriced else []
    result["unpriced_models"] = list(map(query.name.model, models))
    result |= gaps.redacted(gaps.beside_totals(query.context, query.scope), query.name.model)
    if not figures["sessions"]:
        result["sessions_elsewhere"] = query.elsewhere()
    return query.framed(result)


def explained(
    figures: SessionStats, thresholds: Audit, name: Namer, breadth: int = BREADTH
) -> Result:
    measured = metrics(figures, thresholds)
    return {
        "totals": figures.totals.plain(),
        "metrics": measured,
        "ledger": tree(figures, name, breadth),
        "basis": {"totals": "measured", "ledger": "estimated"},
        "findings": findings(Case(figures, measured, thresholds, name)),
    }


def layer(context: Context, name: str, **scope: Any) -> Result:
    query = AuditQuery(context, **scope)
    query.prepare()
    with snapshot(context.db):
        found, collector = query.sessions(), query.collector
        figures = collector.total(found, query.selection)
        each = list(collector.each(found, query.selection)) if name == "orientation" else []
        rows = layers.LAYERS[name](layers.Evidence(figures, each, query.name, context.zone))
        return query.framed({"layer": name, "totals": figures.totals.plain(), "rows": rows})


def session(context: Context, id: str, **scope: Any) -> Result:
    """A session is always shown whole, whatever the period."""
    scope.update(days=0, since=None, until=None)
    query = AuditQuery(context, **scope)
    with snapshot(context.db):
        found = _last(query) if id == "last" else queries.find_session(context.db, id)
        replayed = sessions.replay(context.db, found, context.prices)
        during = Scope(found.first_at - clock.BUCKET, found.last_at + 1, found.project, found.agent)
        beside = gaps.beside_totals(context, during, found.id)
    name = Namer({found.project}, query.redact)
    biggest = query.rules.thresholds.big_result_bytes
    threads = waterfall.Waterfall(replayed, biggest, name, context.zone).threads()
    unpriced = {r["model"] for t in threads for r in t["requests"] if r["cost_usd"] is None}
    return {
        "session": describe(found, name, context),
        **explained(tally.tally(replayed, query.rules), query.rules.thresholds, name),
        **gaps.redacted(beside, name.model),
        "unpriced_models": sorted(unpriced),
        "threads": threads,
        "waste": waterfall.blame(threads),
        "ingest": query.ingest,
    }


def describe(found: Session, name: Namer, context: Context) -> Result:
    return {
        "id": found.native,
        "agent": found.agent,
        "project": name.hide("project", found.project),
        "started": clock.iso(found.first_at, context.zone),
        "ended": clock.iso(found.last_at, context.zone),
    }


def _last(query: AuditQuery) -> Session:
    """This repository's latest session that did anything, or failing that any project's."""
    found = query.sessions()
    if not found and query.repo is None:
        found = queries.sessions(query.context.db, Scope(agent=query.agent))
    found.sort(key=lambda session: -session.last_at)
    for latest, _ in query.collector.each(found, query.selection):
        return latest
    raise UsageError("No session is stored yet. `agentctx sources` shows where agentctx looks.")


def summarise(context: Context, dry_run: bool = False) -> Result:
    """Get ready for audits of what is stored. The result says how many sessions needed it."""
    collector = Collector(
        context.db, Rules(context.prices, context.settings.audit), context.progress
    )
    stale = collector.stale(Scope())
    if not dry_run:
        collector.prepare(Scope())
    return {"sessions": len(stale)}

"""The digest: make it and keep it."""

from pathlib import Path

from agentctx.api.base import NoParams
from agentctx.api.digest import (
    DIGEST,
    PAST_DIGESTS,
    CurrentDigest,
    Digest,
    DigestFiles,
    DigestParams,
    SavedDigest,
    SavedDigests,
    Sent,
)
from agentctx.api.scope import ScopeParams
from agentctx.core import clock
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private
from agentctx.core.projects import storable
from agentctx.core.totals import Totals, add_up
from agentctx.operations import limit_history, own_totals
from agentctx.operations.advice import follow_ups
from agentctx.operations.advice.gathering import advice_for
from agentctx.operations.base import Context, handles
from agentctx.operations.context import sync
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend import limits
from agentctx.operations.spend.audit import overview
from agentctx.operations.spend.digest_delivery import announce, channels
from agentctx.operations.spend.usage import grouped
from agentctx.store import jobs, session_list
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope
from agentctx.views import digest as views
from agentctx.views.render import html, markdown

PROJECTS = SESSIONS = 3


@handles(DIGEST)
def digest(context: Context, asked: DigestParams) -> CurrentDigest:
    made, sent = make(context, asked.days), Sent()
    if asked.send and made["metrics"]["sessions"]:
        name = clock.local(clock.now(), context.zone).strftime("%Y-%m-%d-%H%M%S")
        notice = save(context, made, name)
        sent["deliveries"] = {
            to: announce(context, name, notice, asked.days, to) for to in channels(context)
        }
    saved = sorted(context.folders.digests.glob("*.md"), reverse=True)
    return {**made, **sent, "past": list(map(_files, saved))}


@handles(PAST_DIGESTS)
def past_digests(context: Context, _: NoParams) -> SavedDigests:
    """Return the saved digests with their text, the latest first. No transcript is read."""
    found: list[SavedDigest] = []
    for path in sorted(context.folders.digests.glob("*.md"), reverse=True):
        try:
            text = path.read_text("utf-8-sig", errors="replace")
        except OSError as error:
            context.warnings.append(f"Cannot read {_shown(path)}: {error.strerror}.")
            continue
        deliveries = jobs.deliveries(context.db, storable(path.stem))
        errors = {channel: each.error for channel, each in deliveries.items()}
        found.append({**_files(path), "text": text, "deliveries": errors})
    return {"digests": found}


def _files(path: Path) -> DigestFiles:
    return {
        "date": path.stem[:10],
        "markdown": _shown(path),
        "html": _shown(path.with_suffix(".html")),
    }


def _shown(path: Path) -> str:
    return storable(str(path))


def make(context: Context, days: int) -> Digest:
    query = AuditQuery(context, ScopeParams(days, everywhere=True))
    query.prepare()
    start = query.scope.since
    learned = limit_history.of_agents(context, since=start)
    with snapshot(context.db):
        advice = advice_for(query, learned)
        made, offered = overview(query, advice, 1), advice.fixes()
        now = grouped(context, query.scope, "project")
        before = grouped(context, Scope(start - days * clock.DAY, start), "project") if days else {}
        costliest, _ = session_list.page(context.db, query.scope, "cost", "", 0, SESSIONS)
    top = sorted(now, key=lambda key: (-now[key].cost, -now[key].tokens))[:PROJECTS]
    return {
        **made,
        "made_at": clock.iso(clock.now(), context.zone),
        **follow_ups.followed(context),
        "next_fix": next((fix for fix in offered if fix["saving_usd"]), None),
        "limits": limits.in_brief(query, learned),
        "miscounts": own_totals.lately(context, start),
        "contexts": list(sync.contexts(context)),
        "previous": add_up(before.values()).plain() if days else None,
        "projects": [
            {"key": key, **now[key].plain(), "previous": before.get(key, Totals()).plain()}
            for key in top
        ],
        "sessions": [
            {
                "key": row.native,
                "title": row.title or None,
                "project": row.project,
                **row.totals.plain(),
            }
            for row in costliest
            if row.totals.requests
        ],
    }


def save(context: Context, made: Digest, name: str) -> list[str]:
    """Save both documents, and return the title and text to announce them with."""
    make_private(context.folders.digests)
    for ending, render in ("html", html.render), ("md", markdown.render):
        path = context.folders.digests / f"{name}.{ending}"
        write_atomically(path, render(views.summary(made)).encode(errors="replace"), 0o600)
    return list(views.notification(made))

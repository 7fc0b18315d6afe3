"""The digest: make it, keep it, announce it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private
from agentctx.core.projects import storable
from agentctx.core.totals import Totals, add_up
from agentctx.operations.advice import fix
from agentctx.operations.base import Context, Result
from agentctx.operations.context import sync
from agentctx.operations.spend.audit import overview
from agentctx.operations.spend.scoping import AuditQuery
from agentctx.operations.spend.usage import grouped
from agentctx.service import notify
from agentctx.store import jobs
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope
from agentctx.views.report import digest as documents

PROJECTS = 3
DESKTOP, COMMAND = "desktop", "command"


def digest(context: Context, days: int = 7, send: bool = False) -> Result:
    """With `send`, it is also kept and announced, as a scheduled one is."""
    made = make(context, days)
    if send and made["metrics"]["sessions"]:
        name = clock.local(clock.now(), context.zone).strftime("%Y-%m-%d-%H%M%S")
        notice = keep(context, made, name)
        made["deliveries"] = {
            each: announce(context, name, notice, each) for each in channels(context)
        }
    saved = sorted(context.folders.digests.glob("*.md"), reverse=True)
    made["past"] = list(map(_saved, saved))
    return made


def past_digests(context: Context) -> Result:
    """The saved ones with their text, the latest first. It reads no transcripts."""
    found = []
    for path in sorted(context.folders.digests.glob("*.md"), reverse=True):
        try:
            text = path.read_text("utf-8-sig", errors="replace")
        except OSError as error:
            context.warnings.append(f"Cannot read {_shown(path)}: {error.strerror}.")
            continue
        deliveries = jobs.deliveries(context.db, storable(path.stem))
        errors = {channel: each.error for channel, each in deliveries.items()}
        found.append(_saved(path) | {"text": text, "deliveries": errors})
    return {"digests": found}


def _saved(path: Path) -> Result:
    return {
        "date": path.stem[:10],
        "markdown": _shown(path),
        "html": _shown(path.with_suffix(".html")),
    }


def _shown(path: Path) -> str:
    return storable(str(path))


def make(context: Context, days: int) -> Result:
    query = AuditQuery(context, days, everywhere=True)
    query.prepare()
    start = query.scope.since
    with snapshot(context.db):
        made = overview(query, 1)
        now = grouped(context, query.scope, "project")
        before = grouped(context, Scope(start - days * clock.DAY, start), "project") if days else {}
    top = sorted(now, key=lambda key: (-now[key].cost, -now[key].tokens))[:PROJECTS]
    return made | {
        "made_at": clock.iso(clock.now(), context.zone),
        "follow_ups": fix.follow_ups(context),
        "next_fix": fix.next_best(context, top),
        "contexts": list(sync.contexts(context)),
        "previous": add_up(before.values()).plain() if days else None,
        "projects": [
            {"key": key, **now[key].plain(), "previous": before.get(key, Totals()).plain()}
            for key in top
        ],
    }


def keep(context: Context, made: Result, name: str) -> list[str]:
    """Saves both documents, and returns the title and text to announce them with."""
    make_private(context.folders.digests)
    for ending, render in (("html", documents.as_html), ("md", documents.as_markdown)):
        path = context.folders.digests / f"{name}.{ending}"
        write_atomically(path, render(made).encode(errors="replace"), 0o600)
    return list(documents.as_notification(made))


def channels(context: Context) -> list[str]:
    wanted = context.settings.notify
    return [DESKTOP] * wanted.desktop + [COMMAND] * bool(wanted.command)


def announce(context: Context, name: str, notice: list[str], channel: str) -> str | None:
    """Returns the error, if any. The attempt is recorded first, so a crash sends nothing twice."""
    path = context.folders.digests / f"{name}.md"
    send: Callable[[], None] = partial(notify.desktop, *notice)
    if channel == COMMAND:
        send = partial(notify.command, context.settings.notify.command, path, notice[0])
    attempt = jobs.Delivery(name, channel, clock.now(), "The daemon stopped during the delivery.")
    jobs.record_delivery(context.db, attempt)
    try:
        send()
        error = None
    except AgentctxError as failure:
        error = str(failure)
    jobs.record_delivery(context.db, attempt._replace(error=error))
    return error

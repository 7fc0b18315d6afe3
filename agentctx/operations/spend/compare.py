"""Two checkouts, two periods or two branches, side by side."""

import os
import re

from agentctx.api.compare import COMPARE, CompareParams, Comparison, Group
from agentctx.audit import comparison
from agentctx.audit.metrics import metrics
from agentctx.audit.selection import Selection
from agentctx.audit.stats import SessionStats, merge
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.operations import summarising
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.store import queries
from agentctx.store.database import snapshot
from agentctx.store.queries import Scope

_DATE = r"\d{4}-\d\d-\d\d"
_PERIOD = re.compile(rf"({_DATE})|({_DATE})?\.\.({_DATE})?")


@handles(COMPARE)
def compare(context: Context, asked: CompareParams) -> Comparison:
    a, b, query = asked.a, asked.b, AuditQuery(context, asked.scope)
    sides = [_side(text, query) for text in (a, b)]
    if sides[0][0] != sides[1][0]:
        raise UsageError(
            f"{a} is a {sides[0][0]} and {b} is a {sides[1][0]}. Compare two of a kind; write "
            "branch:NAME or path:FOLDER where a name could be either."
        )
    for _, narrowed, _ in sides:
        summarising.prepare(query.context, narrowed)
    groups: list[Group] = []
    samples: list[list[SessionStats]] = []
    with snapshot(context.db):
        for text, (kind, narrowed, branch) in zip((a, b), sides, strict=True):
            selection = Selection(narrowed.since, narrowed.until, branch)
            found = queries.sessions(context.db, narrowed)
            samples.append([stats for _, stats in query.collector.each(found, selection)])
            whole = merge(samples[-1])
            group: Group = {
                "label": text if kind == "period" else query.name.hide(kind, text),
                "sessions": len(samples[-1]),
                "totals": whole.totals.plain(),
                "metrics": metrics(whole, context.settings.audit),
            }
            groups.append(group)
    return {
        **query.frame(),
        "kind": sides[0][0],
        "a": groups[0],
        "b": groups[1],
        "rows": comparison.compare(*samples),
        "basis": "observational",
    }


def _side(text: str, query: AuditQuery) -> tuple[str, Scope, str | None]:
    """Return what kind of thing the text names, its scope, and its branch if it is one."""
    context, scope = query.context, query.scope
    if text != ".." and (found := _PERIOD.fullmatch(text)):
        since, until = clock.period(found[1] or found[2], found[1] or found[3], context.zone)
        return "period", scope._replace(since=since, until=until), None
    path = text.removeprefix("path:")
    exists = os.path.isdir(context.caller.absolute(path))
    if text.startswith(("path:", "/", ".", "~")) or (exists and not text.startswith("branch:")):
        checkout = context.place(path).checkout
        return "checkout", scope._replace(project=None, checkout=checkout), None
    branch = text.removeprefix("branch:")
    known = [
        str(name) for name, _ in queries.usage(context.db, Scope(project=scope.project), "branch")
    ]
    if branch not in known:
        raise UsageError(
            f"{text} is not a folder, a period such as 2026-03-01..2026-03-14, or a branch that a "
            "session here ran on. `agentctx usage --by branch --repo .` lists the branches."
        )
    return "branch", scope, branch

"""Real sessions, split by whether they used an arm's tools. It is a signal, and no proof."""

import re
from contextlib import suppress
from pathlib import Path

from agentctx.api.compare import Comparison, Group
from agentctx.api.rig import RIG_OBSERVE, ObserveParams
from agentctx.audit import comparison
from agentctx.audit.stats import SessionStats, merge
from agentctx.core.errors import UsageError
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.rig import arms
from agentctx.store import timelines
from agentctx.store.database import snapshot


@handles(RIG_OBSERVE)
def rig_observe(context: Context, asked: ObserveParams) -> Comparison:
    arm, arms_file, scope = asked
    file = Path(context.caller.absolute(arms_file)) if arms_file else None
    named = arms.resolve(arm, {}, file).values()
    pattern = None
    with suppress(re.error):
        pattern = re.compile("|".join(each.tools or "|".join(each.mcp) for each in named))
    if not (pattern and pattern.pattern):
        raise UsageError(f"{arm} has no valid `tools` pattern, so its use cannot be seen.")
    query = AuditQuery(context, scope)
    query.prepare()
    groups: dict[bool, list[SessionStats]] = {False: [], True: []}
    with snapshot(context.db):
        for session, figures in query.collector.each(query.sessions(), query.selection):
            calls = (c for t in timelines.load(context.db, session.id) for c in t.calls.values())
            groups[any(pattern.search(call.tool) for call in calls)].append(figures)
    a, b = (
        Group(label=f"{word} {arm}", sessions=len(group), totals=merge(group).totals.plain())
        for word, group in (("without", groups[False]), ("with", groups[True]))
    )
    rows, basis = comparison.compare(*groups.values()), "observational"
    return {**query.frame(), "kind": "sessions", "a": a, "b": b, "rows": rows, "basis": basis}

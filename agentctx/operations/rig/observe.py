"""Real sessions, split by whether they used an arm's tools. It is a signal, and no proof."""

import re
from pathlib import Path

from agentctx.api.scope import ScopeParams
from agentctx.audit import comparison
from agentctx.audit.stats import SessionStats, merge
from agentctx.core.errors import UsageError
from agentctx.operations.base import Context, Result
from agentctx.operations.spend.scoping import AuditQuery
from agentctx.rig import arms
from agentctx.store import timelines
from agentctx.store.database import snapshot


def rig_observe(
    context: Context,
    arm: str,
    days: int = 30,
    everywhere: bool = False,
    arms_file: str | None = None,
) -> Result:
    file = Path(context.caller.absolute(arms_file)) if arms_file else None
    pattern = "|".join(
        each.tools or "|".join(each.mcp) for each in arms.resolve(arm, {}, file).values()
    )
    if not _is_pattern(pattern):
        raise UsageError(f"{arm} has no valid `tools` pattern, so its use cannot be seen.")
    is_its = re.compile(pattern).search
    query = AuditQuery(context, ScopeParams(days, everywhere=everywhere))
    query.prepare()
    groups: dict[bool, list[SessionStats]] = {False: [], True: []}
    with snapshot(context.db):
        for session, figures in query.collector.each(query.sessions(), query.selection):
            calls = (c for t in timelines.load(context.db, session.id) for c in t.calls.values())
            groups[any(is_its(call.tool) for call in calls)].append(figures)
    sides = {
        side: {
            "label": f"{word} {arm}",
            "sessions": len(group),
            "totals": merge(group).totals.plain(),
        }
        for side, word, group in zip("ab", ("without", "with"), groups.values(), strict=True)
    }
    rows = comparison.compare(*groups.values())
    return {**query.frame(), "kind": "sessions", **sides, "rows": rows, "basis": "observational"}


def _is_pattern(text: str) -> bool:
    try:
        return bool(re.compile(text).pattern)
    except re.error:
        return False

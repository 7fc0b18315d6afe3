"""Stores the summaries that a question needs, with the help of the other cores if they are many.

Each process begins at another place in the list, and passes over what the others have stored. So
a helper that fails costs only time.
"""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial

from agentctx.api.schedule import SUMMARISE, Summarised, SummariseParams
from agentctx.audit.collect import AUDITED, Collector
from agentctx.audit.sessions import Rules
from agentctx.core import worker
from agentctx.core.caller import MEMORY, Caller
from agentctx.core.folders import Folders
from agentctx.operations import base, skims
from agentctx.store import queries
from agentctx.store.database import ReadOnly
from agentctx.store.queries import Scope, Session
from agentctx.store.summaries import PARTS, Part

SHARE = 8000  # Requests. For fewer, a helper would take longer to start than to finish.


def collector_of(context: base.Context) -> Collector:
    return Collector(context.db, Rules(context.prices, context.settings.audit), context.progress)


@base.handles(SUMMARISE)
def summarise(context: base.Context, asked: SummariseParams) -> Summarised:
    """Store the statistics that audits will need, and return how many sessions lacked them."""
    collector = collector_of(context)
    stale = collector.stale(Scope(), PARTS)
    if not asked.dry_run:
        from agentctx.operations import limit_history  # The daemon itself only asks how many.

        collector.summarise(stale, PARTS)
        limit_history.keep_up(context)
    return {"sessions": len(stale)}


def prepare(context: base.Context, scope: Scope, parts: Sequence[Part] = AUDITED) -> None:
    """Store the missing parts of the scope's summaries. Call it outside a snapshot."""
    skims.complete(context, scope)
    skims.warn_of_lacking(context, scope)
    collector = collector_of(context)
    if not (stale := collector.stale(scope, parts)):
        return
    count = min(worker.count(), queries.requests_of(context.db, stale) // SHARE) - 1
    is_shared = context.caller.store() != MEMORY and not isinstance(context.db, ReadOnly)
    with ExitStack() as helpers:
        for number in range(count if is_shared else 0):
            end = len(stale) * (number + 1) // count
            own = (stale[end:] + stale[:end])[::-1]  # Backwards, to meet another halfway.
            work = partial(_help, context.caller, context.folders, own, parts)
            helpers.enter_context(closing(worker.Worker("summaries", work))).start(background=False)
        collector.summarise(stale, parts)


def _help(caller: Caller, folders: Folders, stale: list[Session], parts: Sequence[Part]) -> None:
    with base.opened(caller, folders) as context:
        collector_of(context).summarise(stale, parts)

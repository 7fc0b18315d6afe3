"""What the smart readers have saved: gross by their own records, and net by the transcripts."""

from collections import Counter

from agentctx.api.savings import SAVINGS, Gross, Net, Savings
from agentctx.api.scope import ScopeParams
from agentctx.audit import savings as weighing
from agentctx.audit import sessions, subjects, waste
from agentctx.audit.savings import Balance
from agentctx.audit.stats import SessionStats
from agentctx.client import claude_plugin
from agentctx.core.totals import dollars
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.store import reader_calls as records
from agentctx.store.database import snapshot
from agentctx.store.reader_calls import ReaderCall

OURS = [subjects.subject("server", name) for name in ("agentctx", claude_plugin.SERVER)]


@handles(SAVINGS)
def savings(context: Context, params: ScopeParams) -> Savings:
    query = AuditQuery(context, params)
    query.ingest.pop("looked_in", None)  # Gross needs no transcript.
    calls, balance, idle = records.within(context.db, query.scope), Balance(), []
    joiner, by_shell = weighing.Joiner(calls), [call.at for call in calls if not call.digest]
    query.prepare()
    with snapshot(context.db):
        for session, figures in query.collector.each(query.sessions(), query.selection):
            slack = weighing.SHELL_SLACK
            during = any(session.first_at <= at <= session.last_at + slack for at in by_shell)
            if calls and (during or waste.entries(figures, "called")):
                replayed = sessions.replay(context.db, session, context.prices)
                if weighing.add_session(replayed, joiner, balance):
                    continue
            idle += _schemas(figures)
    return {
        **query.frame(),
        "calls": len(calls),
        "gross": _gross(calls),
        "net": _net(balance) if balance.matched else None,
        "unmatched_calls": len(calls) - balance.matched,
        "idle": {"sessions": len(idle), "cost_usd": dollars(sum(idle))},
        "basis": "estimate",
    }


def _schemas(figures: SessionStats) -> list[int]:
    return [entry.cost for entry in waste.entries(figures, "server") if entry.subject in OURS]


def _gross(calls: list[ReaderCall]) -> Gross:
    returned = sum(round(call.returned * call.density) for call in calls)
    native = sum(round(call.native * call.density) for call in calls)
    return {
        "returned_tokens": returned,
        "native_tokens": native,
        "saved_tokens": native - returned,
        "share": (native - returned) / native if native else None,
        "strategies": dict(Counter(call.strategy for call in calls).most_common()),
    }


def _net(balance: Balance) -> Net:
    def priced(cost: int) -> float | None:
        return None if balance.unpriced else dollars(cost)

    return {
        "calls": balance.matched,
        "sessions": balance.sessions,
        "saved_tokens": balance.tokens.total(),
        "saved_usd": priced(balance.cost.total()),
        "parts": [
            {
                "name": name,
                "count": balance.events[name],
                "tokens": balance.tokens[name],
                "usd": priced(balance.cost[name]),
            }
            for name in weighing.PARTS
        ],
    }

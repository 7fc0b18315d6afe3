"""Usage in the five-hour windows by which subscriptions are limited, and how fast it was spent."""

from collections import defaultdict

from agentctx.api.usage import RateLimit, Window
from agentctx.core import clock
from agentctx.core.totals import Totals, add_up, dollars
from agentctx.ingest import discovery
from agentctx.ingest.sources.codex import rate_limits
from agentctx.operations.base import Context
from agentctx.store import queries
from agentctx.store.queries import Scope

HOUR = 60 * clock.MINUTE
LENGTH = 5 * HOUR


def rows(context: Context, scope: Scope) -> list[Window]:
    """Return each agent's windows, the oldest first. Narrowing the scope does not move them."""
    windows: defaultdict[tuple[int, str], dict[int, Totals]] = defaultdict(dict)
    for agent in (str(name) for name, _ in queries.usage(context.db, scope, "agent")):
        chosen = dict(queries.usage(context.db, scope._replace(agent=agent), "bucket"))
        every = queries.usage(context.db, Scope(agent=agent), "bucket")
        start = -LENGTH
        for bucket in sorted(int(at) for at, _ in every):
            if bucket >= start + LENGTH:
                start = bucket - bucket % HOUR
            if bucket in chosen:
                windows[start, agent][bucket] = chosen[bucket]
    now = clock.now()
    return [_row(context, *key, windows[key], now) for key in sorted(windows)]


def _row(context: Context, start: int, agent: str, buckets: dict[int, Totals], now: int) -> Window:
    totals, end = add_up(buckets.values()), start + LENGTH
    active = start <= now < end
    last = now if active else max(buckets) + clock.BUCKET
    hours = max(last - min(buckets), clock.BUCKET) / HOUR
    priced = totals.requests > totals.unpriced_requests
    rate = dollars(totals.cost) / hours
    projected = dollars(totals.cost) + rate * (end - now) / HOUR
    return {
        "key": f"{clock.iso(start, context.zone)} {agent}",
        **totals.plain(),
        "agent": agent,
        "start": clock.iso(start, context.zone),
        "end": clock.iso(end, context.zone),
        "active": active,
        "tokens_per_minute": totals.tokens / hours / 60,
        "usd_per_hour": rate if priced else None,
        "projected_usd": projected if active and priced else None,
    }


def limits(context: Context, scope: Scope) -> list[RateLimit]:
    """Return the limits that Codex was last told of. They are the account's, not a project's."""
    if scope.agent not in (None, "codex"):
        return []
    scan = discovery.scan([root for root in context.roots if root.agent == "codex"])
    return [
        {
            "agent": "codex",
            "limit": limit.name,
            "window_minutes": limit.minutes or None,
            "used_percent": limit.used_percent,
            "recorded_at": clock.iso(limit.at, context.zone),
            "resets_at": clock.iso(limit.resets_at, context.zone) if limit.resets_at else None,
            "expired": _end(limit) <= clock.now(),
        }
        for limit in rate_limits.latest({path: each.mtime_ns for path, each in scan.files.items()})
        if scope.since <= limit.at < scope.until
    ]


def _end(limit: rate_limits.Limit) -> int:
    """Return when the window is over at the latest. None lasts longer than a week."""
    return limit.resets_at or limit.at + (limit.minutes * clock.MINUTE or 7 * clock.DAY)

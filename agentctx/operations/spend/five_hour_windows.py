"""Usage in the five-hour windows by which subscriptions are limited, and how fast it was spent."""

from collections import defaultdict

from agentctx.api.usage import RateLimit, Window
from agentctx.core import clock
from agentctx.core.totals import Totals, add_up, dollars
from agentctx.operations.base import Context
from agentctx.store import queries, quotas
from agentctx.store.queries import Scope

HOUR = 60 * clock.MINUTE
LENGTH = 5 * HOUR
WEEK = 7 * clock.DAY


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
    readings = quotas.since(context.db, "codex", quotas.latest(context.db, "codex") - WEEK)
    readings.sort(key=lambda each: (each.last_at, each.used_percent))
    newest = {each.name: each.last_at for each in readings}
    shown = {(r.name, r.minutes, r.resets_at): r for r in readings if r.last_at == newest[r.name]}
    return [
        {
            "agent": "codex",
            "limit": limit.name or "codex",
            "window_minutes": limit.minutes or None,
            "used_percent": limit.used_percent,
            "recorded_at": clock.iso(limit.last_at, context.zone),
            "resets_at": clock.iso(limit.resets_at, context.zone) if limit.resets_at else None,
            "expired": _end(limit) <= clock.now(),
        }
        for _, limit in sorted(shown.items())
        if scope.since <= limit.last_at < scope.until
    ]


def _end(limit: quotas.Stored) -> int:
    """Return when the window is over at the latest. None lasts longer than a week."""
    return limit.resets_at or limit.last_at + (limit.minutes * clock.MINUTE or WEEK)

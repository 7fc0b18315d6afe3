"""Spending that has reached 80% or 100% of a limit."""

from collections.abc import Callable
from datetime import timedelta, tzinfo

from agentctx.audit.alerts.spend import assumed, assumption, cost_usd, requests_of
from agentctx.core import clock
from agentctx.core.formats import money
from agentctx.core.prices import PriceTable
from agentctx.core.rates import STAND_IN
from agentctx.core.settings import Alerts
from agentctx.core.totals import Totals, dollars
from agentctx.store.alerts import Alert
from agentctx.store.timelines import Timeline

LEVELS = (100, 80)  # Percent.


def session_alert(timelines: list[Timeline], wanted: Alerts, prices: PriceTable) -> Alert | None:
    if not wanted.budget.session_usd or not (requests := requests_of(timelines)):
        return None
    at, spent = max(request.at for request in requests), cost_usd(requests, prices)
    remark = assumption(requests, prices)
    return _reached("Session", "", spent, remark, wanted.budget.session_usd, at, at + clock.DAY)


def period_alerts(
    usage: Callable[[int, int], list[Totals]], wanted: Alerts, at: int, now: int, zone: tzinfo
) -> list[Alert]:
    """Return the weekly and daily alerts. `usage` sums a period; `at` is the latest activity."""
    today, budget = clock.local(now, zone).date(), wanted.budget
    found = []
    for name, limit, first, days in (
        ("Weekly", budget.weekly_usd, today - timedelta(days=today.weekday()), 7),  # From Monday.
        ("Daily", budget.daily_usd, today, 1),
    ):
        if budget.enabled and limit:
            start, end = (clock.midnight(first + timedelta(days=n), zone) for n in (0, days))
            found.append(_reached(name, str(first), *_spent(usage(start, end)), limit, at, end))
    return [alert for alert in found if alert]


def _spent(sums: list[Totals]) -> tuple[float, str]:
    """Return the dollars, with unpriced requests at the stand-in rates, and a remark on those."""
    cost = tokens = 0
    for each in sums:
        cost += each.cost + STAND_IN.cost(each) * each.unpriced_requests // each.requests
        tokens += each.tokens * each.unpriced_requests // each.requests
    return dollars(cost), assumed(tokens)


def _reached(
    name: str, period: str, spent: float, remark: str, limit: float, at: int, until: int
) -> Alert | None:
    if not (level := next((n for n in LEVELS if round(spent * 100 - n * limit, 9) >= 0), 0)):
        return None
    amount = f"about {money(spent)}" if remark else money(spent)
    return Alert(
        "budget",
        f"{name} {period} {limit} {level}",
        at,
        until,
        f"{name} budget at {spent / limit:.0%}: {amount} of {money(limit)}",
        "At API prices. Nothing is stopped; `agentctx usage --by session` shows where it went."
        + remark,
    )

"""Spending that has reached 80% or 100% of a limit."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta, tzinfo
from typing import NamedTuple

from agentctx.audit.alerts.spend import assumed, assumption, cost_usd, requests_of
from agentctx.core import clock
from agentctx.core.formats import money
from agentctx.core.prices import PriceTable
from agentctx.core.rates import STAND_IN
from agentctx.core.settings import Alerts, BudgetAlert
from agentctx.core.totals import Totals, dollars
from agentctx.store.alerts import Alert
from agentctx.store.timelines import Timeline

LEVELS = (100, 80)  # Percent.


class Standing(NamedTuple):
    """What has been spent of one limit, in dollars."""

    name: str
    limit: float
    spent: float
    remark: str  # On tokens that have no price.

    def has_reached(self, percent: int) -> bool:
        return round(self.spent * 100 - percent * self.limit, 9) >= 0


class Period(NamedTuple):
    name: str
    limit: float
    first: date
    start: int
    end: int

    def standing(self, sums: list[Totals]) -> Standing:
        return Standing(self.name, self.limit, *spent(sums))


def session_alert(timelines: list[Timeline], wanted: Alerts, prices: PriceTable) -> Alert | None:
    if not (limit := wanted.budget.session_usd) or not (requests := requests_of(timelines)):
        return None
    at = max(request.at for request in requests)
    standing = Standing("Session", limit, cost_usd(requests, prices), assumption(requests, prices))
    return _reached(standing, wanted.budget, "", at, at + clock.DAY)


def period_alerts(
    usage: Callable[[int, int], list[Totals]], wanted: Alerts, at: int, now: int, zone: tzinfo
) -> list[Alert]:
    """Return the weekly and daily alerts. `usage` sums a period; `at` is the latest activity."""
    found = []
    for period in periods(wanted.budget, now, zone):
        standing = period.standing(usage(period.start, period.end))
        found.append(_reached(standing, wanted.budget, str(period.first), at, period.end))
    return [alert for alert in found if alert]


def periods(budget: BudgetAlert, now: int, zone: tzinfo) -> Iterator[Period]:
    """Yield this week and today, if they have a limit. Weeks begin on Monday."""
    today = clock.local(now, zone).date()
    for name, limit, first, days in (
        ("Weekly", budget.weekly_usd, today - timedelta(days=today.weekday()), 7),  # From Monday.
        ("Daily", budget.daily_usd, today, 1),
    ):
        if budget.enabled and limit:
            start, end = (clock.midnight(first + timedelta(days=n), zone) for n in (0, days))
            yield Period(name, limit, first, start, end)


def spent(sums: list[Totals]) -> tuple[float, str]:
    """Return the dollars, with unpriced requests at the stand-in rates, and a remark on those."""
    cost = tokens = 0
    for each in sums:
        cost += each.cost + STAND_IN.cost(each) * each.unpriced_requests // each.requests
        tokens += each.tokens * each.unpriced_requests // each.requests
    return dollars(cost), assumed(tokens)


def _reached(
    standing: Standing, budget: BudgetAlert, period: str, at: int, until: int
) -> Alert | None:
    if not (level := next(filter(standing.has_reached, LEVELS), 0)):
        return None
    name, limit, usd, remark = standing
    amount = f"about {money(usd)}" if remark else money(usd)
    effect = "The guard stops you at 100%" if budget.action == "stop" else "Nothing is stopped"
    return Alert(
        "budget",
        f"{name} {period} {limit} {level}",
        at,
        until,
        f"{name} budget at {usd / limit:.0%}: {amount} of {money(limit)}",
        f"At API prices. {effect}; `agentctx usage --by session` shows where it went.{remark}",
    )

"""Every rule that looks at one session. Each returns the trouble that its latest events show."""

from collections.abc import Callable

from msgspec.structs import replace

from agentctx.audit.alerts import budgets, caching, runaway
from agentctx.core.prices import PriceTable
from agentctx.core.settings import Alerts
from agentctx.core.text import shown
from agentctx.store.alerts import Alert, Kind
from agentctx.store.queries import Session
from agentctx.store.timelines import Timeline

Rule = Callable[[list[Timeline], Alerts, PriceTable], Alert | None]

RULES: dict[Kind, Rule] = {
    "loop": runaway.loop,
    "storm": caching.storm,
    "unattended": runaway.unattended,
    "expiry": caching.expiry,
    "budget": budgets.session_alert,
}


def apply(
    kind: Kind, session: Session, timelines: list[Timeline], wanted: Alerts, prices: PriceTable
) -> list[Alert]:
    if not getattr(wanted, kind).enabled or not (alert := RULES[kind](timelines, wanted, prices)):
        return []
    line, advice = shown(alert.line), shown(alert.advice)
    project = shown(session.project)
    return [replace(alert, line=line, advice=advice, session=session.native, project=project)]

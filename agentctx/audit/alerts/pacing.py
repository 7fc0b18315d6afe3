"""Decides which of the rules' findings are raised, and which of those interrupt the user."""

from collections.abc import Collection
from datetime import tzinfo

from msgspec.structs import replace

from agentctx.core import clock
from agentctx.core.settings import Settings
from agentctx.store.alerts import Alert, Raised, State

FRESH = 2 * clock.MINUTE  # Older evidence is history, whenever it was read.
KEPT = 14 * clock.DAY
MOST = 200  # The status line reads them all.


def advance(
    state: State,
    found: list[Alert],
    examined: Collection[str],
    settings: Settings,
    now: int,
    zone: tzinfo,
) -> list[Raised]:
    """Update the state from what the examined sessions showed, and return what to announce."""
    holding = {_identity(alert): alert for alert in found if alert.at <= now < alert.until}
    known = {_identity(each.alert): each for each in state.raised}
    for identity, each in known.items():
        if identity not in holding and each.alert.session in examined:
            each.alert = replace(each.alert, until=min(each.alert.until, now))

    due = []
    for identity, alert in holding.items():
        fresh = now - alert.at <= FRESH
        if raised := known.get(identity):
            raised.alert = alert
        elif fresh:
            state.raised.append(raised := Raised(alert, now))
        # One that was held back is announced later only if the trouble is still going on.
        if raised and fresh and raised.announced_at is None:
            raised.held = _reason_to_hold(state, alert, settings, now, zone)
            if not raised.held:
                raised.announced_at = now
                due.append(raised)

    recent = [each for each in state.raised if now - each.alert.until < KEPT]
    state.raised = [
        each for n, each in enumerate(recent) if len(recent) - n <= MOST or now < each.alert.until
    ]
    return due


def next_due(found: list[Alert], now: int) -> int:
    """Return when the mere passing of time will next raise an alert."""
    return min((alert.at for alert in found if alert.at > now), default=clock.FOREVER)


def _identity(alert: Alert) -> tuple[str, str, str]:
    # A window alerts once, whichever session comes to use most of it.
    return alert.kind, "" if alert.kind == "limit" else alert.session, alert.episode


def _reason_to_hold(state: State, alert: Alert, settings: Settings, now: int, zone: tzinfo) -> str:
    if state.is_muted(alert, now):
        return "muted"
    hours = settings.alerts.quiet_hours
    if clock.is_within(settings.schedule.quiet_hours if hours is None else hours, now, zone):
        return "quiet hours"
    pause = getattr(settings.alerts, alert.kind).cooldown_minutes * clock.MINUTE
    for each in state.raised:
        # Every session ends by going idle, so all sessions share the cool-down for expiry.
        shared = alert.kind == "expiry" or each.alert.session == alert.session
        lately = each.announced_at is not None and 0 <= now - each.announced_at < pause
        if each.alert.kind == alert.kind and shared and lately:
            return "cool-down"
    return "" if settings.notify.desktop else "desktop off"

"""What the daemon has raised, and muting it. The status line reads this, so it imports little."""

import re

from agentctx.api.alerts import ALERTS, MUTE_ALERTS, UNMUTE_ALERTS, Alerts, MuteParams
from agentctx.api.base import NoParams
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.operations.base import Context, handles
from agentctx.store import alerts as alert_store
from agentctx.store import queries, titles
from agentctx.store.alerts import KINDS, Alert, Kind, Mute, State

_UNITS = {"m": clock.MINUTE, "h": 60 * clock.MINUTE, "d": clock.DAY}


def current(context: Context, session_native: str) -> str:
    """Return the line of the most pressing alert in force for the session or a budget, or ""."""
    try:
        state, now = alert_store.load(context.folders), clock.now()
    except OSError:
        return ""
    found = [
        each.alert
        for each in reversed(state.raised)
        if each.alert.session in ("", session_native)
        and _in_force(context, each.alert, now)
        and not state.is_muted(each.alert, now)
    ]
    return min(found, key=lambda alert: KINDS.index(alert.kind)).line if found else ""


def may_show(context: Context) -> bool:
    """Return whether any alert has yet to end. The clock alone can then change `current`."""
    try:
        return any(
            clock.now() < each.alert.until for each in alert_store.load(context.folders).raised
        )
    except OSError:
        return True


@handles(ALERTS)
def alerts(context: Context, _: NoParams) -> Alerts:
    return _listing(context, alert_store.load(context.folders))


@handles(MUTE_ALERTS)
def mute_alerts(context: Context, asked: MuteParams) -> Alerts:
    now = clock.now()
    until = clock.FOREVER if asked.span is None else now + _duration(asked.span)
    mute = Mute(_kind(asked.kind), _session(context, asked.session), until)
    with alert_store.changing(context.folders) as state:
        others = [m for m in state.mutes if (m.kind, m.session) != (mute.kind, mute.session)]
        state.mutes = [each for each in others if now < each.until] + [mute]
    return _listing(context, state)


@handles(UNMUTE_ALERTS)
def unmute_alerts(context: Context, asked: MuteParams) -> Alerts:
    wanted, native = _kind(asked.kind), _session(context, asked.session)
    with alert_store.changing(context.folders) as state:
        state.mutes = [
            mute
            for mute in state.mutes
            if wanted not in (None, mute.kind) or native not in (None, mute.session)
        ]
    return _listing(context, state)


def drop_forgotten(context: Context) -> None:
    """Delete the alerts and mutes of forgotten sessions, which name them and quote commands."""
    if alert_store.load(context.folders) == State():
        return
    known = {"", *(each.native for each in queries.sessions(context.db, queries.Scope()))}
    with alert_store.changing(context.folders) as state:
        state.raised = [each for each in state.raised if each.alert.session in known]
        state.mutes = [each for each in state.mutes if (each.session or "") in known]


def _in_force(context: Context, alert: Alert, now: int) -> bool:
    wanted = context.settings.alerts
    return wanted.enabled and getattr(wanted, alert.kind).enabled and now < alert.until


def _listing(context: Context, state: State) -> Alerts:
    now, zone, titled = clock.now(), context.zone, titles.by_session(context.db)
    return {
        "enabled": context.settings.alerts.enabled,
        "alerts": [
            {
                "kind": each.alert.kind,
                "at": clock.iso(each.at, zone),
                "session": each.alert.session or None,
                "title": titled.get(each.alert.session),
                "project": each.alert.project or None,
                "line": each.alert.line,
                "advice": each.alert.advice,
                "in_force": _in_force(context, each.alert, now),
                "announced": each.announced_at is not None and not each.error,
                "held": each.held or None,
                "error": each.error or None,
            }
            for each in reversed(state.raised)
        ],
        "mutes": [
            {
                "kind": mute.kind,
                "session": mute.session,
                "title": titled.get(mute.session or ""),
                "until": None if mute.until == clock.FOREVER else clock.iso(mute.until, zone),
            }
            for mute in state.mutes
            if now < mute.until
        ],
    }


def _kind(name: str | None) -> Kind | None:
    if name is None or name == "all":
        return None
    for kind in KINDS:
        if kind == name:
            return kind
    raise UsageError(f"{name!r} is not a kind of alert. Use {', '.join(KINDS)} or all.")


def _session(context: Context, prefix: str | None) -> str | None:
    if prefix is None:
        return None
    context.catch_up()
    return queries.find_session(context.db, prefix).native


def _duration(span: str) -> int:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,3})([mhd])", span.strip())):
        raise UsageError(f"{span!r} is not a length of time. Write it as 30m, 2h or 7d.")
    return int(found[1]) * _UNITS[found[2]]

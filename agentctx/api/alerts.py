"""The alerts that the daemon has raised, and muting them."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import NoParams, Op, Reply


class MuteParams(NamedTuple):
    kind: str | None = None
    session: str | None = None
    span: str | None = None  # Such as "2h". Unmuting needs none.


class ListedAlert(TypedDict):
    kind: str
    at: str
    session: str | None
    title: str | None
    project: str | None
    line: str
    advice: str
    in_force: bool
    announced: bool
    held: str | None
    error: str | None


class ListedMute(TypedDict):
    kind: str | None
    session: str | None
    title: str | None
    until: str | None


class Alerts(Reply):
    enabled: bool
    alerts: list[ListedAlert]
    mutes: list[ListedMute]


ALERTS = Op("alerts", NoParams, Alerts)
MUTE_ALERTS = Op("mute_alerts", MuteParams, Alerts)
UNMUTE_ALERTS = Op("unmute_alerts", MuteParams, Alerts)

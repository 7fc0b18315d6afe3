"""Pushing to the team's server, and leaving it."""

from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Coverage, Due, Ingested, NoParams, Op, Reply


class Project(TypedDict):
    name: str
    sessions: int
    folder: NotRequired[str]  # These two are only in `team status`.
    origins: NotRequired[list[str]]


class Standing(TypedDict):
    """Which projects go to the server, which wait for the user's answer, and which stay here."""

    shared: list[Project]
    waiting: list[Project]
    kept: list[Project]
    left: bool


class PushParams(NamedTuple):
    dry_run: bool = False
    yes: bool = False  # To all that waits, unless projects are named.
    projects: Sequence[str] = ()  # By folder or name.
    agree: Sequence[str] = ()  # These two are origins, from the answer to a question.
    decline: Sequence[str] = ()


class Sent(TypedDict):
    requests: int
    sessions: int
    removed: int
    cost_usd: float
    projects: list[str]
    branches: list[str]
    models: list[str]


class PushExtras(Ingested, total=False):
    rows: dict[str, list[dict[str, object]]]  # A dry run's, by table and column.


class Pushed(PushExtras, Standing, Sent):
    server: str | None
    user: str
    host: str
    agreed: list[str]
    dry_run: bool


class LastPush(TypedDict):
    at: str
    error: str | None


class TeamStatus(Reply, Standing):
    user: str
    host: str
    every_minutes: int
    last_push: LastPush | None
    team: Coverage | None
    error: str | None


class LeaveParams(NamedTuple):
    host: str | None = None  # Only the user's machines of this name leave.
    dry_run: bool = False


class Leaver(TypedDict):
    host: str
    requests: int


class Left(Reply):
    server: str
    user: str
    machines: list[Leaver]
    removed: int
    dry_run: bool


TEAM_PUSH_DUE = Op("team_push_due", NoParams, Due)
# The server's password is in the caller's environment.
TEAM_PUSH = Op("team_push", PushParams, Pushed, runs="caller")
TEAM_STATUS = Op("team_status", NoParams, TeamStatus, runs="caller")
TEAM_LEAVE = Op("team_leave", LeaveParams, Left, runs="caller")

"""Which history a report is about."""

from typing import NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Ingested


class ScopeParams(NamedTuple):
    days: int = 30  # 0 is all time. `since` and `until` take its place.
    since: str | None = None
    until: str | None = None
    everywhere: bool = False
    repo: str | None = None
    agent: str | None = None
    reingest: bool = False
    redact: bool = False


class Covered(TypedDict):
    project: str | None
    agent: str | None
    days: int | None
    since: str | None
    until: str | None


class Elsewhere(TypedDict):
    """How many sessions a wider report would have."""

    at_other_times: int
    in_all_projects: int
    in_all: int


class Scoped(Ingested):
    scope: Covered
    sessions_elsewhere: NotRequired[Elsewhere]  # Only where the scope has no session.

"""A subscription's limits. A point is one percent of a window, and times are ISO 8601."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Ingested, Op


class LimitsParams(NamedTuple):
    days: int = 30  # 0 is all time. `since` and `until` take its place.
    since: str | None = None
    until: str | None = None
    agent: str | None = None
    redact: bool = False
    causes: bool = True  # Finding them replays each session that spans several windows.


class LimitName(TypedDict):
    agent: str
    limit: str | None  # Such as a model that has a limit of its own. None for the main limit.
    minutes: int


class SessionPoints(TypedDict):
    id: str
    title: str | None
    project: str
    points: float


class ProjectPoints(TypedDict):
    project: str
    points: float


class CausePoints(TypedDict):
    cause: str
    label: str
    points: float


class Forecast(TypedDict):
    """When a window runs out. A time is None where the reset comes first."""

    used_percent: float  # The last reading, and an estimate for the requests since.
    points_per_hour: float
    runs_out_at: str | None
    earliest: str | None  # At the fastest of the recent paces,
    latest: str | None  # and at the slowest.


class LimitWindow(LimitName):
    starts_at: str
    resets_at: str
    used_percent: float  # As last read. The sessions and `elsewhere_points` add up to it.
    read_at: str
    ran_out_at: str | None
    refused: bool  # The agent logged that a request was turned down.
    forecast: Forecast | None  # Only the present window has one.
    elsewhere_points: float | None  # None, with empty lists, until a point's cost is known.
    sessions: list[SessionPoints]  # The largest first, as in the next two.
    projects: list[ProjectPoints]
    causes: list[CausePoints]


class ModelRate(TypedDict):
    model: str
    usd_per_point: float | None  # None for a model without a price, or that takes no points.


class LimitSummary(LimitName):
    windows: int
    stopped: int  # The windows that ran out, and in which work did not go on with credits.
    stopped_minutes: int  # From running out to the reset, in all.
    usd_per_point: float | None  # Now, at API prices and for the user's mix of work.
    models: list[ModelRate]


class LimitChange(LimitName):
    """From this time on, the same work took more of the limit."""

    at: str
    ratio: float  # The new allowance over the old.


class Missing(TypedDict):
    agent: str
    what: str
    remedy: str


class LimitsInBrief(TypedDict):
    """As other results carry them, with only the windows that are open."""

    at: str
    windows: list[LimitWindow]  # The oldest first.
    limits: list[LimitSummary]
    changes: list[LimitChange]


class Limits(LimitsInBrief, Ingested):
    missing: list[Missing]


LIMITS = Op("limits", LimitsParams, Limits)

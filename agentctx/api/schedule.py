"""The daemon's recurring work on spending, and how that has gone."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import NoParams, Op, Reply
from agentctx.core.totals import PlainTotals


class SummariseParams(NamedTuple):
    dry_run: bool = False


class Summarised(Reply):
    sessions: int


class JobDone(Reply, total=False):
    """What a job did, for the log. Empty if nothing was due."""

    period: str
    findings: int
    empty: bool
    desktop: str  # "delivered", or the error.
    command: str


class DueJobs(Reply):
    jobs: list[str]  # The names of their operations.


class FindingName(TypedDict):
    id: str
    title: str
    cost_usd: float


class LastAudit(TypedDict):
    at: str
    totals: PlainTotals
    findings: list[FindingName]


class FailedDelivery(TypedDict):
    channel: str
    at: str
    error: str | None


class Status(Reply):
    requests: int
    log: str
    next_digest: str | None
    last_audit: LastAudit | None
    failed_deliveries: list[FailedDelivery]


class Liveness(TypedDict):
    running: bool
    pid: int | None
    socket: str
    under: str | None
    serves_caller: bool


class DaemonStatus(Status, Liveness):
    """The result of `daemon status`."""


class DaemonTrouble(Reply, Liveness):
    """The result of `daemon status` when the settings or the store cannot be read."""

    requests: None
    error: str


SUMMARISE = Op("summarise", SummariseParams, Summarised)
DAILY_AUDIT = Op("daily_audit", NoParams, JobDone)
WEEKLY_DIGEST = Op("weekly_digest", NoParams, JobDone)
DUE_JOBS = Op("due_jobs", NoParams, DueJobs)
STATUS = Op("status", NoParams, Status)

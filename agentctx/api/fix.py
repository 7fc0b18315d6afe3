"""Fixes: listing, applying and undoing them, and following them up."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Ingested, Op, Reply

DAYS = 30


class FixesParams(NamedTuple):
    days: int = DAYS
    repo: str | None = None


class FixParams(NamedTuple):
    id: str
    days: int = DAYS  # The history from which it was offered. Undoing needs none.
    repo: str | None = None
    dry_run: bool = False


class FixName(TypedDict):
    id: str
    title: str
    project: str
    metric: str
    basis: str


class Fix(FixName):
    evidence: str
    risk: str
    saving_usd: float | None


class OfferedFix(Fix):
    sessions: int


class Period(TypedDict):
    sessions: int
    days: int
    mean: float | None


class Judgement(TypedDict):
    """How one metric has moved since a fix."""

    verdict: str
    before: Period
    after: Period
    interval: list[float] | None
    confidence: float
    baseline_too_short: bool
    days_to_next_look: int | None


class FollowUp(FixName, Judgement):
    applied_at: str
    metric_label: str
    cost: Judgement
    rig: str | None  # The command that would prove it.


class Fixes(Ingested):
    project: str
    sessions: int
    fixes: list[OfferedFix]
    follow_ups: list[FollowUp]


class FixChange(Reply, Fix):
    path: str
    diff: list[str]
    dry_run: bool


FIXES = Op("fixes", FixesParams, Fixes)
APPLY_FIX = Op("apply_fix", FixParams, FixChange, runs="caller")
UNDO_FIX = Op("undo_fix", FixParams, FixChange, runs="caller")

"""Fixes: listing, applying and undoing them, and following them up."""

from typing import NamedTuple, TypedDict

from agentctx.api.advice import Advised, Finding, Fix, FixName, OfferedFix, Plan
from agentctx.api.base import Op, Reply
from agentctx.api.scope import Elsewhere, Scoped, ScopeParams

PLAN = "plan"  # It stands where the id of a fix would.
MOVE = "move-instructions"  # The id of that fix, and the start of those of later ones.


class FixParams(NamedTuple):
    id: str = PLAN
    scope: ScopeParams = ScopeParams()  # The history from which it was offered.
    dry_run: bool = False
    approved: list[str] | None = None  # The diff that the user saw. Another is not applied.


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


class Sign(TypedDict):
    name: str
    before: float | None
    after: float | None
    rose: bool  # By more than chance.


class Realised(TypedDict):
    """What the sessions since a setting would have cost without it."""

    effect: str  # "in effect", "ignored", "not seen yet" or "removed".
    sessions: int
    sessions_acted: int
    sessions_ignored: int
    cost_usd: float
    saving_usd: float  # Negative for a loss.
    saving_low_usd: float
    signs: list[Sign]


class FollowUp(FixName, Judgement):
    applied_at: str
    in_plan: bool
    metric_label: str
    cost: Judgement
    realised: Realised | None  # Only a setting can be replayed in reverse.
    rig: str | None  # The command that would prove it.
    undo: str


class FollowUps(TypedDict):
    follow_ups: list[FollowUp]
    realised_usd: float | None  # Of them all, in one joint replay.


class Fixes(Scoped, Advised, FollowUps):
    project: str | None
    sessions: int
    fixes: list[OfferedFix]


class ShownPlan(Scoped, Plan):
    blocked: list[Finding]


class Edit(Fix):
    path: str
    diff: list[str]


class Done(Reply):
    dry_run: bool
    undo: str


class FixChange(Done, Edit):
    pass


class PlanChange(Done):
    fixes: list[Edit]
    saving_usd: float | None  # None when it is undone.
    saving_low_usd: float | None
    blocked: list[Finding]
    sessions_elsewhere: Elsewhere | None  # Where the scope has no session.


FIXES = Op("fixes", ScopeParams, Fixes)
SHOW_PLAN = Op("show_plan", ScopeParams, ShownPlan)
APPLY_FIX = Op("apply_fix", FixParams, FixChange, runs="caller")
UNDO_FIX = Op("undo_fix", FixParams, FixChange, runs="caller")
APPLY_PLAN = Op("apply_plan", FixParams, PlanChange, runs="caller")
UNDO_PLAN = Op("undo_plan", FixParams, PlanChange, runs="caller")

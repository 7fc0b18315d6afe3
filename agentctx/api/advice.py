"""Advice, as the audit, the fixes, the digest and what-ifs all carry it."""

from typing import NotRequired, TypedDict


class CurvePoint(TypedDict):
    value: int  # A threshold or a cap that was tried.
    saving_usd: float
    saving_low_usd: float


class Freed(TypedDict):
    """A saving as points of an agent's weekly limit, in an average week of the sessions."""

    agent: str
    points: float
    low_points: float


class Finding(TypedDict):
    id: str
    title: str
    evidence: str
    fix: str
    verify: str
    sample_size: int
    sample_unit: str
    tokens: int  # With `cost_usd`, what went on it. No token is in two findings.
    cost_usd: float
    basis: str
    agent: str | None
    risk: str
    saving_usd: float | None  # None where no replay can price the change.
    saving_low_usd: float | None
    curve: list[CurvePoint]
    fix_id: str | None
    in_plan: bool
    command: str | None
    blocked: str | None  # Why its setting would have no effect.
    frees: NotRequired[Freed]  # With a subscription, in `fix`, the digest and MCP.


class FixName(TypedDict):
    id: str
    agent: str | None
    title: str
    project: str | None  # None if it holds in all projects.
    metric: str
    basis: str


class Fix(FixName):
    evidence: str
    risk: str
    saving_usd: float | None
    saving_low_usd: float | None


class OfferedFix(Fix):
    sessions: int
    command: str


class Plan(TypedDict):
    """The best safe fixes, and what they save in one joint replay."""

    bill_usd: float
    now_usd: float  # What the same sessions would cost as the agents run now.
    saving_usd: float
    saving_low_usd: float
    frees: list[Freed]  # As a finding's.
    fixes: list[OfferedFix]
    command: str


class Advised(TypedDict):
    findings: list[Finding]
    trade_offs: list[Finding]  # They give up quality or speed.
    plan: Plan | None  # None where there are no sessions of this machine to replay.

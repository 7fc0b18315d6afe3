"""Routing a long session's blocks into fewer tokens. The result is also `plan.json`."""

from typing import NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Op, Reply


class RouteParams(NamedTuple):
    source: str | None  # None routes the demo.
    out: str | None  # With None, nothing is written.
    images: bool = True
    recent_turns: int = 2
    selfcheck: bool = False
    keep_secrets: bool = False


class Sizes(TypedDict):
    original_chars: int
    original_tokens: int
    routed_tokens: int
    estimated_text_tokens: int  # The same two counts, under CrumbContext's names.
    estimated_routed_tokens: int


class BlockPlan(Sizes):
    block_id: str
    role: str
    lane: str
    reason: str
    anchor_count: int
    artifact: str | None


class RouteTotals(Sizes):
    estimated_reduction_percent: float
    exact_anchor_count: int
    images: int
    lanes: dict[str, int]


class RoutePlan(Reply):
    blocks: list[BlockPlan]
    totals: RouteTotals
    provider: str
    disclaimer: str
    out: NotRequired[str]  # Once the bundle is written.
    passed: NotRequired[bool]  # These two come with a self-check.
    checks: NotRequired[dict[str, bool]]


# A session's text would stay in the daemon's memory.
ROUTE = Op("route", RouteParams, RoutePlan, runs="caller")

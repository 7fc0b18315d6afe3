"""Two groups of sessions side by side."""

from typing import NamedTuple, NotRequired, TypedDict

from agentctx.api.audit import Metrics
from agentctx.api.base import Op
from agentctx.api.scope import Scoped, ScopeParams
from agentctx.core.totals import PlainTotals


class CompareParams(NamedTuple):
    a: str
    b: str
    scope: ScopeParams = ScopeParams()


class Group(TypedDict):
    label: str
    sessions: int
    totals: PlainTotals
    metrics: NotRequired[Metrics]


class Spread(TypedDict):
    n: int
    mean: float | None
    median: float | None
    sd: float | None
    quartiles: list[float] | None


class Difference(TypedDict):
    metric: str
    a: Spread
    b: Spread
    difference: float | None
    interval_95: list[float] | None
    verdict: str


class Comparison(Scoped):
    kind: str
    a: Group
    b: Group
    rows: list[Difference]
    basis: str


COMPARE = Op("compare", CompareParams, Comparison)

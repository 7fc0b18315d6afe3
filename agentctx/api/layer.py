"""One class of waste, opened down to what is behind it."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.base import Op
from agentctx.api.scope import Scoped, ScopeParams
from agentctx.core.totals import PlainTotals

LayerName = Literal[
    "orientation", "repeated", "redundant", "carried", "retries", "churn", "cache", "startup"
]


class LayerParams(NamedTuple):
    name: LayerName
    scope: ScopeParams = ScopeParams()


class LayerRow(TypedDict, total=False):
    """All the rows of one layer have the same fields."""

    subject: str
    file: str
    session: str
    started: str
    at: str
    thread: str
    cause: str
    idle_seconds: int
    reads_before_first_edit: int
    edits: int
    pre_edit_share: float | None
    count: int
    retries: int
    sessions: int
    reads: int
    reference_sessions: int
    tokens: int
    cost_usd: float
    extra_usd: float


class Layer(Scoped):
    layer: LayerName
    totals: PlainTotals
    rows: list[LayerRow]


LAYER = Op("layer", LayerParams, Layer)

"""One class of waste, opened down to what is behind it."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.base import Op
from agentctx.api.scope import Scoped, ScopeParams
from agentctx.core.totals import PlainTotals

LayerName = Literal[
    "orientation",
    "repeated",
    "redundant",
    "carried",
    "retries",
    "churn",
    "cache",
    "startup",
    "instructions",
]
# What becomes of a section of an instruction file. All but the first are reasons why it stays.
Verdict = Literal[
    "move", "moved", "general", "rule", "language", "in use", "small", "early", "document",
    "managed", "tied", "encoding", "personal", "nowhere", "outside",
]  # fmt: skip


class LayerParams(NamedTuple):
    name: LayerName
    scope: ScopeParams = ScopeParams()


class LayerRow(TypedDict, total=False):
    """All the rows of one layer have the same fields."""

    subject: str
    file: str
    session: str
    title: str | None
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
    line: int
    section: str
    level: int
    agents: list[str]
    month_usd: float
    paths: list[str]
    touched_share: float | None
    verdict: Verdict
    moves_to: str | None


class Month(TypedDict):
    """The days from which the cost of a month is derived."""

    since: str
    until: str
    days: int  # What they count as.


class Layer(Scoped):
    layer: LayerName
    totals: PlainTotals
    rows: list[LayerRow]
    month: Month | None  # Only for instructions, where there are sessions.


LAYER = Op("layer", LayerParams, Layer)

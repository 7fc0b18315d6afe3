"""What the same history would have cost under a change."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.base import Op
from agentctx.api.scope import Scoped, ScopeParams


class Change(TypedDict, total=False):
    cap_result: int
    cache_ttl: Literal["5m", "1h"]
    compact_at: int
    drop_mcp: list[str]
    model: str


class WhatIfParams(NamedTuple):
    change: Change
    scope: ScopeParams = ScopeParams()


class WhatIf(Scoped):
    actual_usd: float
    replayed_usd: float
    saving_usd: float
    basis: str
    assumption: str
    change: Change
    requests: int
    unpriced_requests: int
    results_capped: int
    compactions_added: int
    breaks_avoided: int
    breaks_added: int
    dropped_calls: int
    mcp_servers: list[str]


WHATIF = Op("whatif", WhatIfParams, WhatIf)

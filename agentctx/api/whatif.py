"""What the same history would have cost under a change."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.advice import Advised
from agentctx.api.base import Op
from agentctx.api.scope import Scoped, ScopeParams


class Change(TypedDict, total=False):
    cap_result: int
    cap_output: int
    compact_at: int
    fresh_after_pause: int
    fresh_after_commit: bool
    drop_mcp: list[str]
    drop_skill: list[str]
    drop_agent: list[str]
    drop_plugin: list[str]
    cap_startup: int
    trim_startup: int
    move_instructions: bool
    cache_ttl: Literal["5m", "1h"]
    subagent_cache_ttl: Literal["5m", "1h"]
    model: str
    subagent_model: str
    effort: str
    fast: bool


class WhatIfParams(NamedTuple):
    change: Change
    scope: ScopeParams = ScopeParams()


class Resets(TypedDict):
    """What the replay charges one agent for each compaction."""

    agent: str
    threshold: int | None  # The one that was replayed: the agent's lowest, if a lower was asked.
    own_compactions: int  # That the figures rest on. With 0 they are the usual ones.
    summary_tokens: int
    reread_tokens: int
    reread_requests: float


class WhatIf(Scoped):
    actual_usd: float
    replayed_usd: float
    saving_usd: float
    saving_low_usd: float  # With three times the re-reading.
    # Less what the agents' present settings, versions and models save already. `fix` shows these.
    saving_now_usd: float
    saving_now_low_usd: float
    basis: str
    assumption: str
    change: Change
    requests: int
    unpriced_requests: int
    results_capped: int
    compactions_added: int
    compactions_avoided: int
    fresh_starts: int
    breaks_avoided: int
    breaks_added: int
    dropped_calls: int
    mcp_servers: list[str]
    unseen: list[str]  # Parts to leave out that no session loaded.
    resets: list[Resets]
    advice: Advised | None  # Only where no change was given.


WHATIF = Op("whatif", WhatIfParams, WhatIf)

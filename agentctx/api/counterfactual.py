"""One task, asked against a whole context and against the routed one."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Op, Reply
from agentctx.api.rig import Verdict
from agentctx.api.route import RouteTotals
from agentctx.core.totals import PlainTotals

ARMS: tuple[Literal["baseline", "routed"], ...] = "baseline", "routed"


class CounterfactualParams(NamedTuple):
    source: str | None = None
    model: str = ""
    provider: str | None = None
    out: str = "comparison"
    task: str = ""
    repeats: int = 1
    max_usd: float | None = None
    max_tokens: int = 2048
    timeout: float | None = None
    cache: bool = True
    images: bool = True
    recent_turns: int = 2
    cache_key: str = ""
    image_detail: str = "high"


class Recall(TypedDict):
    expected: int
    found: int
    recall: float | None
    missed: list[str]


class Score(TypedDict):
    exact: Recall
    rules: Recall
    json_valid: bool | None  # None where JSON was not asked for.
    complete: bool


class Usage(PlainTotals):
    context: int
    simulated: bool


class Answers(Score):
    """All of one arm's answers. A value counts as recalled only if every answer had it."""

    request_sha256: str
    runs: int
    completed: int
    cut: int
    seconds: float
    usage: Usage | None


class Controls(TypedDict):
    max_tokens: int
    timeout_seconds: float
    cache: bool
    images: bool
    image_detail: str
    recent_turns: int
    prompt_cache_key_sha256: str | None


class RoutingVerdict(Verdict):
    basis: Literal["usd", "tokens"]
    simulated: bool


class Counterfactual(Reply):
    name: str
    model: str
    simulated: bool
    derived: str | None
    task_sha256: str
    controls: Controls
    plan: RouteTotals
    pairs: int
    stopped: str | None
    baseline: Answers
    routed: Answers
    similarity: float
    verdict: RoutingVerdict
    folder: NotRequired[str]  # The saved copy lacks these two.
    report: NotRequired[str]


# The daemon does not have this shell's keys.
COUNTERFACTUAL = Op("counterfactual", CounterfactualParams, Counterfactual, runs="caller")

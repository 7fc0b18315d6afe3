"""The referee's runs. All run in the caller's process, which has the agents' keys."""

from collections.abc import Callable
from typing import Literal, NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Op, Reply
from agentctx.api.compare import Comparison
from agentctx.api.scope import ScopeParams
from agentctx.core.totals import PlainTotals

Say = Callable[[str], None]  # Reports progress, a line at a time.


class Means(NamedTuple):
    """How each trial runs its agent. A saved run is found again by a hash of this `repr`."""

    runner: str = "claude"
    model: str = ""
    command: str = ""
    seconds: float = 900
    check_seconds: float = 300


class Subject(TypedDict):
    """What a run is of. A command may hold a key, so the agent is known by a hash."""

    corpus: str
    runner: str
    model: str
    corpus_id: str
    agent_id: str
    unavailable: dict[str, list[str]]  # What each arm that cannot be scored needs.


class Outlook(Reply, Subject):
    trials: int
    trials_left: int
    estimated_usd: float
    estimate_basis: str
    max_usd: float | None
    dry_run: bool


class RunParams(NamedTuple):
    corpus: str = "benchmark"
    means: Means = Means()
    repeats: int = 3
    max_usd: float | None = None
    say: Say = print
    consent: Callable[[Outlook], None] = lambda outlook: None  # It raises to refuse.


class RigParams(NamedTuple):
    run: RunParams = RunParams()
    arms: str = "baseline,readers"
    tier: str = ""
    tasks: str = ""
    arms_file: str | None = None
    policy: str | None = None
    fresh: bool = False


class Needs(TypedDict):
    missing: list[str]


class Check(TypedDict):
    failure: str
    protected: list[str]


class RigPlan(Outlook):
    repeats: int
    tasks: list[str]
    held_out: list[str]
    arms: dict[str, Needs]
    checks: dict[str, Check]


class Evidence(TypedDict, total=False):
    """What a verdict rests on. The baseline's has none of it."""

    success_change: float | None
    cost_ratio: float | None  # The geometric mean over tasks.
    interval: tuple[float, float] | None
    total_ratio: float | None
    generalises: bool  # Whether the interval allows for the choice of tasks.
    runs_needed: int | None  # For each arm, in all.


class Verdict(Evidence):
    verdict: Literal["baseline", "better", "worse", "inconclusive"]
    reason: str


class Runs(TypedDict):
    runs: int
    passed: int
    mean_cost_usd: float | None
    unknown_costs: int


class ArmSummary(Runs, Needs, Verdict):
    success_rate: float | None
    success_sd: float | None
    cost_sd_usd: float | None
    totals: PlainTotals
    timeouts: int
    restored: int
    restored_files: list[str]


class TaskSummary(TypedDict):
    id: str
    held_out: bool
    arms: dict[str, Runs]


class TrialRow(TypedDict):
    task: str
    arm: str
    repeat: int
    passed: bool
    seconds: float
    timed_out: bool
    detail: str
    restored: list[str]
    usage: PlainTotals | None
    cost_usd: float | None


class Summary(Reply):
    run: str
    corpus: str
    runner: str
    model: str
    repeats: int
    complete: bool
    held_only: bool
    prices: Literal["listed", "reference"]
    simulated: bool
    arms: dict[str, ArmSummary]
    tasks: list[TaskSummary]
    trials: list[TrialRow]
    spent_usd: NotRequired[float]  # These two are not in `rig report`.
    resumed: NotRequired[bool]


class ReportParams(NamedTuple):
    run: str | None = None
    held_only: bool = False


class ObserveParams(NamedTuple):
    arm: str
    arms_file: str | None = None
    scope: ScopeParams = ScopeParams()


class Proof(TypedDict):
    id: str
    proven: bool | None  # None if the corpus does not say how the task is solved.
    why: str
    held_out: bool


class Verified(Reply):
    corpus: str
    tasks: list[Proof]
    ok: bool


class MineParams(NamedTuple):
    out: str
    check: str = ""
    limit: int = 20
    commits: int = 300
    seconds: float = 300
    repo: str | None = None
    say: Say = print


class PassedOver(TypedDict):
    commit: str
    why: str


class Mined(Reply):
    corpus: str | None
    tasks: list[dict[str, str | list[str] | dict[str, str]]]  # As the corpus file has them.
    passed_over: list[PassedOver]


RIG = Op("rig", RigParams, Summary, runs="caller")
RIG_PLAN = Op("rig_plan", RigParams, RigPlan, runs="caller")
RIG_REPORT = Op("rig_report", ReportParams, Summary, runs="caller")
RIG_OBSERVE = Op("rig_observe", ObserveParams, Comparison, runs="caller")
RIG_VERIFY = Op("rig_verify", RunParams, Verified, runs="caller")
RIG_MINE = Op("rig_mine", MineParams, Mined, runs="caller")

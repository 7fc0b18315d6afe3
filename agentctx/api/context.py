"""A repository's `.ai-context/`: setting it up, keeping it in sync, and its health."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.base import Op, Reply


class InRepo(NamedTuple):
    repo: str | None = None


class SetupParams(NamedTuple):
    repo: str | None = None
    dry_run: bool = False


class HookChange(TypedDict):
    hook: str
    path: str
    action: str
    note: str


class HookChanges(Reply):
    root: str
    hooks: list[HookChange]
    warnings: list[str]


class SyncOutcome(Reply):
    changed: list[str]
    files: int
    symbols: int
    skipped: dict[str, int]  # Files by reason, with those that were only partly read.
    ended_task: str
    errors: list[str]  # One file's fault does not stop the others.


class Synced(SyncOutcome):
    root: str
    warnings: list[str]


class InitPlan(HookChanges):
    folder: str


class Initialised(InitPlan, SyncOutcome):
    tokenizer: bool  # Whether tiktoken's vocabulary is on this machine.


class Withdrawn(InitPlan):
    dry_run: bool


class RefreshParams(NamedTuple):
    repo: str | None = None
    event: str = ""  # The git hook that is running, if one is.


class Refreshed(Reply, total=False):
    """Empty where the repository is not enrolled."""

    busy: bool  # git is in the middle of something, so try again later.
    changed: list[str]
    ended_task: str
    errors: list[str]


class HealthParams(NamedTuple):
    repo: str | None = None
    catch_up: bool = False  # Wait for new transcripts, which an agent should not.


class Staleness(TypedDict):
    score: int | None
    band: str
    commits: int | None  # None if there is no map.


class FileSize(TypedDict):
    file: str
    tokens: int
    basis: Literal["tiktoken", "estimate"]
    budget: int | None
    state: Literal["ok", "near", "over"]


class OutdatedNote(TypedDict):
    """An entry that names a file or a symbol which is gone, or a path that never was there."""

    file: str
    id: str
    title: str
    name: str
    commit: str  # Empty if no recent one removed it.
    renamed_to: str | None


class HealthDetails(Reply, total=False):
    """Present once the repository is initialised."""

    enrolled: bool
    budgets: list[FileSize]
    hooks: dict[str, bool]
    task: str | None
    decisions: int
    pending_decisions: int
    gotchas: int
    pending_gotchas: int
    outdated: list[OutdatedNote]
    warnings: list[str]


class Health(HealthDetails):
    root: str
    folder: str
    initialised: bool
    staleness: Staleness
    problems: list[str]  # What `status --check` fails on.


class ContextState(TypedDict):
    """One enrolled repository, in the digest."""

    root: str
    outdated: list[OutdatedNote]
    staleness: Staleness | None
    problems: list[str]


class BenchmarkParams(NamedTuple):
    requests: int = 30
    model: str | None = None
    repo: str | None = None


class DeliveryCost(TypedDict):
    name: str
    tokens: int
    cost_usd: float
    uncached_usd: float


class Benchmark(Reply):
    basis: Literal["estimate"]
    model: str
    requests: int
    deliveries: list[DeliveryCost]


PLAN_INIT = Op("plan_init", InRepo, InitPlan, runs="caller")
INIT = Op("init", InRepo, Initialised, runs="caller")
WITHDRAW = Op("withdraw", SetupParams, Withdrawn, runs="caller")
HOOK_INSTALL = Op("hook_install", SetupParams, HookChanges, runs="caller")
HOOK_UNINSTALL = Op("hook_uninstall", InRepo, HookChanges, runs="caller")
SYNC = Op("sync", InRepo, Synced, runs="caller-if-model")
REFRESH = Op("refresh", RefreshParams, Refreshed)
HEALTH = Op("health", HealthParams, Health)
BENCHMARK = Op("benchmark", BenchmarkParams, Benchmark)

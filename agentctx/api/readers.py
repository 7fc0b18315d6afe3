"""The smart readers, and the policy that says how each file is read."""

from typing import Literal, NamedTuple

from agentctx.api.base import Op, Reply, Text

HITS = 50  # That a search shows unless it is told otherwise.
SearchOutput = Literal["lines", "files", "count"]


class Origin(NamedTuple):
    """Which agent is calling, and how its transcript will name the call. Empty for a command."""

    client: str = ""
    call: int = 0
    digest: int = 0  # Of the call's arguments.
    schemas: int = 0  # Tokens in the tool list and the instructions that the agent was given.


class ReadParams(NamedTuple):
    path: str
    query: str = ""
    full: bool = False
    lines: str = ""
    policy: str | None = None
    repo: str | None = None
    origin: Origin = Origin()


class LogParams(NamedTuple):
    path: str
    lines: int = 30
    repo: str | None = None
    origin: Origin = Origin()


class SearchParams(NamedTuple):
    pattern: str
    root: str = ""
    limit: int = HITS  # 0 is as many as one reply holds.
    repo: str | None = None
    origin: Origin = Origin()
    glob: str = ""
    type: str = ""
    before: int = 0
    after: int = 0
    output: SearchOutput = "lines"


class Reading(Text):
    strategy: str
    returned_tokens: int
    native_tokens: int  # What the agent's own tool would have returned.


class LogReading(Reading):
    lines: int
    errors: int
    warnings: int


class SearchReading(Reading):
    hits: int
    files: int


class PolicyParams(NamedTuple):
    name: str | None = None  # By default the policy in use.
    repo: str | None = None


class PolicyText(Text):
    name: str
    source: str
    rules: list[dict[str, str | list[str] | float | bool | None]]  # The keys of the YAML file.


class UsePolicyParams(NamedTuple):
    name: str
    shared: bool = False  # For everyone in this repository, rather than for the user.
    repo: str | None = None


class PolicySet(Reply):
    name: str
    file: str
    overridden_by: str | None


READ = Op("read", ReadParams, Reading, runs="caller-if-model")
# A large log keeps a core busy, which in the daemon would slow every agent's calls.
LOG = Op("log", LogParams, LogReading, runs="caller")
# The caller's PATH decides whether ripgrep is used.
SEARCH = Op("search", SearchParams, SearchReading, runs="caller")
POLICY = Op("policy", PolicyParams, PolicyText)
USE_POLICY = Op("use_policy", UsePolicyParams, PolicySet, runs="caller")

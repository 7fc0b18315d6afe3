"""The list of sessions, and one session request by request."""

from typing import NamedTuple, TypedDict

from agentctx.api.audit import Explained
from agentctx.api.base import Ingested, Op
from agentctx.api.scope import Scoped, ScopeParams
from agentctx.core.totals import PlainTotals


class SessionParams(NamedTuple):
    id: str  # A prefix, or "last".
    scope: ScopeParams = ScopeParams()


class Identity(TypedDict):
    id: str
    title: str | None
    agent: str
    project: str
    ended: str


class Described(Identity):
    started: str


class FileUse(TypedDict):
    action: str
    path: str
    lines: list[int] | None


class ToolCall(TypedDict):
    tool: str
    kind: str
    subject: str
    files: list[FileUse]
    failed: bool
    result_chars: int | None
    tokens: int
    later_requests: int
    carried_tokens: int
    cost_usd: float
    waste: str | None


class WastefulCall(ToolCall):
    thread: str
    turn: int | None


class CacheBreak(TypedDict):
    cause: str
    tokens: int
    extra_usd: float


class Turn(TypedDict):
    """One request, and the calls that its response made."""

    turn: int
    at: str
    model: str
    purpose: str
    input: int
    cache_read: int
    cache_write: int
    output: int
    context: int
    delta: int | None
    cost_usd: float | None
    compacted: bool
    cache_break: CacheBreak | None
    calls: list[ToolCall]


class ThreadTurns(TypedDict):
    id: str
    role: str
    requests: list[Turn]
    calls_without_usage: list[ToolCall]


class SessionAudit(Ingested, Explained):
    session: Described
    threads: list[ThreadTurns]
    waste: list[WastefulCall]


class ListParams(NamedTuple):
    order: str = "latest"
    containing: str = ""
    offset: int = 0
    limit: int | None = None
    scope: ScopeParams = ScopeParams()


class ListedSession(Identity, PlainTotals):
    seconds: int


class SessionList(Scoped):
    order: str
    offset: int
    total: int
    sessions: list[ListedSession]


SESSION = Op("session", SessionParams, SessionAudit)
LIST_SESSIONS = Op("list_sessions", ListParams, SessionList)

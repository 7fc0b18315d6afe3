"""The parts of Codex's records that we use."""

from typing import Any, Generic, TypeVar

from msgspec.structs import astuple

from agentctx.ingest.sources.fields import (
    ExitCode,
    Part,
    Percent,
    Record,
    Stamp,
    Tokens,
    Total,
    text_of,
)
from agentctx.ingest.sources.tools import Tools

BOOKKEEPING = frozenset(["world_state", "inter_agent_communication_metadata", "session_state"])
TOOLS = Tools(
    {
        "read": "view_image",
        "search": "grep_files",
        "shell": "exec_command shell_command local_shell container.exec",
        "poll": "write_stdin",
        "agent": "spawn_agent wait_agent close_agent send_input followup_task",
    },
    {"name": "agent_type"},
)


class Usage(Record):
    """Input includes both cache classes, and output includes reasoning.

    The JSON of these two structs is part of stored keys, so their fields must stay as they are.
    """

    input_tokens: Tokens = 0
    cached_input_tokens: Tokens = 0
    cache_write_input_tokens: Tokens = 0
    output_tokens: Tokens = 0


class Cumulative(Record):
    """A long thread's running total outgrows the bound on one request."""

    input_tokens: Total = 0
    cached_input_tokens: Total = 0
    cache_write_input_tokens: Total = 0
    output_tokens: Total = 0

    def since(self, before: "Cumulative") -> Usage:
        """Return the usage since `before`. Counters that went down have been restarted."""
        if (self.input_tokens or 0) < (before.input_tokens or 0):
            before = Cumulative()
        pairs = zip(astuple(self), astuple(before), strict=True)
        return Usage(*(min(max(0, (now or 0) - (then or 0)), 10**8) for now, then in pairs))


class Info(Record):
    total_token_usage: Cumulative | None = None
    last_token_usage: Usage | None = None


class LimitWindow(Record):
    used_percent: Percent = None
    window_minutes: Tokens = None
    resets_at: Stamp = None
    resets_in_seconds: Tokens = None  # In early versions.


class RateLimits(Record):
    limit_id: str | None = None
    primary: LimitWindow | None = None
    secondary: LimitWindow | None = None
    plan_type: str | None = None
    rate_limit_reached_type: Any = None


class Action(Record):
    """A completed item. In code mode it is the only trace of what a script did."""

    type: str = ""
    id: str = ""
    status: Any = None
    command: str | list[str] | None = None
    cwd: str | None = None
    exit_code: ExitCode = None
    aggregated_output: str | None = None
    changes: dict[str, Record] | list[dict[str, Any]] | None = None
    server: str | None = None
    tool: Any = None
    arguments: Any = None
    result: Any = None


class Git(Record):
    branch: str | None = None
    repository_url: str | None = None


class HistoryBase(Record):
    thread_id: str | None = None


class ThreadSettings(Record):
    model: str | None = None
    service_tier: str | None = None


class Outline(Record):
    """A payload without what was said or done, which is all that a skim decodes."""

    type: str = ""
    # session_meta and turn_context
    id: str | None = None
    timestamp: Stamp = None
    cwd: str | None = None
    git: Git | None = None
    source: Any = None
    agent_role: Any = None
    session_id: str | None = None
    turn_id: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    history_base: HistoryBase | None = None
    subagent_history_start_ordinal: Total = None
    cli_version: Any = None
    effort: Any = None
    base_instructions: Part | str | None = None
    model: str | None = None
    service_tier: str | None = None
    thread_settings: ThreadSettings | None = None
    # response_item
    role: str | None = None
    action: Any = None
    # usage, events and compaction
    response_id: str | None = None
    usage: Usage | None = None
    thread_token_usage: Cumulative | None = None
    info: Info | None = None
    rate_limits: RateLimits | None = None
    message: Any = None
    compaction_response_id: str | None = None
    thread_id: Any = None
    thread_name: Any = None


class Payload(Outline):
    content: str | list[Part] | None = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    arguments: Any = None
    input: Any = None
    output: str | list[Part] | dict[str, Any] | None = None
    tools: Any = None
    item: Action | None = None

    def parts(self) -> list[Part]:
        return [Part(text=self.content)] if isinstance(self.content, str) else self.content or []

    def output_text(self) -> str:
        if isinstance(self.output, dict):
            return str(self.output.get("content") or self.output.get("output") or "")
        return text_of(self.output)


class Naming(Record):
    """A line of the index of names."""

    id: str = ""
    thread_name: Any = None
    updated_at: Stamp = None


class Metadata(Record):
    fallback_token_limit_override: int | None = None


P = TypeVar("P", bound=Outline)


class Line(Record, Generic[P]):
    type: str = ""
    timestamp: Stamp = None
    ordinal: int | None = None
    payload: P | None = None
    metadata: Metadata | None = None

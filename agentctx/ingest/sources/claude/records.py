"""The parts of Claude Code's records that we use."""

from typing import Any

from msgspec import Raw, field

from agentctx.ingest.sources.fields import Dollars, Part, Record, Stamp, Tokens, Total
from agentctx.ingest.sources.tools import Tools

BOOKKEEPING = frozenset(
    """agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route
    atis-latch attribution-snapshot bridge-session call-started content-replacement custom-title
    file-history-snapshot last-prompt mode permission-mode queue-operation result
    started summary tag tools-used worktree-state""".split()
)
# Older versions do not record what an attachment rendered to. These kinds never reach the model.
NOT_SENT = {"hook_success", "hook_system_message", "prompt_snapshot", "command_permissions"}
TOOLS = Tools(
    {"read": "NotebookRead", "edit": "NotebookEdit", "poll": "BashOutput", "agent": "TaskOutput"},
    {"path": "notebook_path"},
)


class CacheCreation(Record):
    ephemeral_5m_input_tokens: Tokens = None
    ephemeral_1h_input_tokens: Tokens = None


class ServerTools(Record):
    web_search_requests: Tokens = None


class Usage(Record):
    input_tokens: Tokens = None
    cache_read_input_tokens: Tokens = None
    cache_creation_input_tokens: Tokens = None
    output_tokens: Tokens = None
    cache_creation: CacheCreation | None = None
    speed: str | None = None
    service_tier: str | None = None
    inference_geo: str | None = None
    server_tool_use: ServerTools | None = None
    iterations: "list[Usage] | None" = None
    type: str | None = None  # These two are set on an iteration.
    model: str | None = None


class Block(Record):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    signature: Raw = Raw()  # Of the thinking. Only its length matters.
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: str | list[Part] | dict[str, Any] | None = None
    is_error: bool | None = None


class Message(Record):
    id: str | None = None
    model: str | None = None
    content: str | list[Block] | None = None
    usage: Usage | None = None
    stop_reason: str | None = None

    def blocks(self) -> list[Block]:
        return [Block(text=self.content)] if isinstance(self.content, str) else self.content or []


class ModelCall(Record, rename="camel"):
    """Either half of a call that Claude Code makes outside the conversation."""

    model: str | None = None
    request_id: str | None = None
    usage: Usage | None = None


class Attachment(Record, rename="camel"):
    type: str = ""
    source: Any = None
    sent: ModelCall | None = None
    came: ModelCall | None = None
    path: Any = None
    content: Any = None
    snippet: Any = None
    prompt: Any = None  # This and the next three are of a message that was queued.
    command_mode: str | None = None
    origin: Any = None
    is_meta: bool | None = None
    added_names: list[str] = []
    added_types: list[str] = []
    added_lines: list[str] = []
    added_blocks: list[str] = []


class Rendered(Record):
    content: str | list[Part] | None = None


class Shape(Record):
    system: str | list[Part] | None = None
    tools: list[dict[str, Any]] = []


class Progress(Record, rename="camel"):
    agent_id: str | None = None
    message: "Line | str | None" = None


class ModelCost(Record, rename="camel"):
    """Claude Code's own running totals for one model."""

    input_tokens: Total = None
    cache_read_input_tokens: Total = None
    cache_creation_input_tokens: Total = None
    hourly: Total = field(default=None, name="cacheCreationEphemeral1hInputTokens")
    output_tokens: Total = None
    web_search_requests: Total = None
    cost: Dollars = field(default=None, name="costUSD")


class QuotaLimits(Record, rename="camel"):
    status: str | None = None
    rate_limit_type: str | None = None
    resets_at: Stamp = None


class Line(Record, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    request_session_id: str | None = None
    agent_id: str | None = None
    request_id: str | None = None
    timestamp: Stamp = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    origin: Any = None
    version: Any = None
    effort: Any = None
    compact_metadata: Any = None
    message: Message | str | None = None
    attachment: Attachment | None = None
    rendered: list[Rendered] | None = None
    shape: Shape | None = None
    data: Progress | None = None
    model_usage: dict[str, ModelCost] | None = None
    has_unknown_model_cost: bool | None = None
    quota_limits: QuotaLimits | None = None
    attribution_skill: Any = None
    attribution_agent: Any = None
    ai_title: Any = None
    custom_title: Any = None
    summary: Any = None
    leaf_uuid: Any = None
    pr_number: Any = None
    pr_repository: Any = None

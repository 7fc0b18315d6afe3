"""The parts of Copilot CLI's events that we use, and who wrote what in its user messages."""

from collections.abc import Iterator
from typing import Any

from msgspec import field
from msgspec.structs import astuple

from agentctx.ingest.sources.authorship import Piece
from agentctx.ingest.sources.fields import ExitCode, Record, Stamp, Tokens, Total
from agentctx.ingest.sources.tools import Tools, exit_code

TOOLS = Tools(
    {
        "read": "view",
        "search": "rg",
        "edit": "create",
        "shell": "powershell",
        "poll": "read_bash read_powershell",
        "agent": "read_agent",
    },
    {},
)
INSTRUCTIONS = "custom_instruction"  # The element around each file in the system prompt.


class Usage(Record, rename="camel"):
    model: str | None = None
    input_tokens: Tokens = None  # Includes what was read from the cache, and written to it.
    output_tokens: Tokens = None
    cache_read_tokens: Tokens = None
    cache_write_tokens: Tokens = None
    interaction_type: str | None = None
    tool_token_count: Tokens = None  # Of the tools' schemas.


class Sums(Record, rename="camel"):
    count: Tokens = None
    input_tokens: Total = None
    output_tokens: Total = None
    cache_read_tokens: Total = None
    cache_write_tokens: Total = None


class Metrics(Record):
    """One model's totals, which leave out compactions."""

    requests: Sums = field(default_factory=Sums)
    usage: Sums = field(default_factory=Sums)

    def numbers(self) -> list[int]:
        """Return the number of requests, and then the four counts in the order of `Usage`."""
        return [each or 0 for each in (self.requests.count, *astuple(self.usage)[1:])]


class Context(Record):
    cwd: str | None = None
    branch: str | None = None


class Shell(Record, rename="camel"):
    exit_code: ExitCode = None


class Data(Record, rename="camel"):
    """The fields of all the types of event. Those of any type have other shapes in some."""

    session_id: str | None = None
    copilot_version: str | None = None
    context: Context | str | None = None
    cwd: str | None = None
    branch: str | None = None
    reasoning_effort: str | None = None
    content: Any = None
    transformed_content: str | None = None  # As it was sent.
    source: Any = None  # Of a user's message that no person typed.
    attachments: list[dict[str, Any]] | None = None
    reasoning_text: str | None = None
    usage: Usage | None = None
    tool_usage: Usage | None = None  # Of a tool that calls a model of its own.
    compaction_tokens_used: Usage | None = None
    summary_content: str | None = None
    model_metrics: dict[str, Metrics] | None = None
    trigger: Any = None
    name: Any = None
    agent_name: str | None = None
    tool_call_id: str | None = None
    parent_tool_call_id: str | None = None
    tool_name: str | None = None
    mcp_server_name: str | None = None
    mcp_tool_name: str | None = None
    arguments: Any = None
    success: bool | None = None
    result: Any = None
    error: Any = None
    shell_execution: Shell | None = None

    @property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else ""

    def called(self) -> tuple[str, str, Any]:
        """Return a call's id, its tool and its arguments, as other agents spell them."""
        tool, given = self.tool_name or "", self.arguments
        if self.mcp_server_name:
            tool = f"mcp__{self.mcp_server_name}__{self.mcp_tool_name or tool}"
        elif isinstance(given, dict) and isinstance(lines := given.get("view_range"), list):
            given = given | dict(zip(("start_line", "end_line"), lines, strict=False))
        elif isinstance(given, dict) and "agent_type" in given:  # Its `name` is only a label.
            given = given | {"name": given["agent_type"]}
        return self.tool_call_id or "", tool, given

    def outcome(self) -> tuple[str, bool, int | None]:
        """Return the text that the model got, whether the call failed, and its exit code."""
        said = self.result or self.error
        said = said.get("content") or said.get("message") if isinstance(said, dict) else said
        text = said if isinstance(said, str) else ""
        ending = text[-80:].rpartition("\n")[2]  # Older releases give the code only there.
        code = exit_code(ending) if ending.startswith(("<exited", "<shellId")) else None
        code = self.shell_execution.exit_code if self.shell_execution else code
        is_refused = text.startswith("File too large to read at once")  # It calls that a success.
        return text, self.success is False or is_refused or bool(code), code


class Event(Record, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: Stamp = None
    agent_id: str | None = None
    data: Data = field(default_factory=Data)

    @property
    def subagent(self) -> str:
        """Return the id of the subagent whose event this is, or an empty string."""
        return self.agent_id or self.data.parent_tool_call_id or ""


def classify(event: Event) -> Iterator[Piece]:
    """Yield the pieces of a user message, each with who wrote it."""
    data = event.data
    is_typed = data.source in (None, "user") or bool(event.subagent)
    yield "typed" if is_typed else "injected", data.text
    yield "injected", (data.transformed_content or "").replace(data.text, "", 1)

"""The parts of Qwen Code's records that we use, and who wrote what in its user messages."""

from collections.abc import Iterator
from typing import Any

from msgspec import field

from agentctx.core.conversation import Kind
from agentctx.ingest.sources.authorship import Piece, peel
from agentctx.ingest.sources.fields import Record, Stamp, Tokens
from agentctx.ingest.sources.tools import Tools, exit_code

TOOLS = Tools(
    {"search": "list_directory", "edit": "notebook_edit", "shell": "run_shell_command"},
    {"path": "absolute_path notebook_path", "folder": "directory"},
)
RESPONSE, TOOL_CALL = "qwen-code.api_response", "qwen-code.tool_call"
_TAGS: dict[str, Kind] = dict.fromkeys(("system-reminder", "task-notification"), "injected")
_BY_A_PERSON = None, "mid_turn_user_message", "realtime_message"  # Subtypes.


class FunctionCall(Record):
    id: str = ""
    name: str = ""
    args: Any = None

    def unwrapped(self) -> tuple[str, Any]:
        """Return the tool and its arguments. Those of MCP servers are called through another."""
        if self.name == "tool_call" and isinstance(self.args, dict):
            return str(self.args.get("name")), self.args.get("arguments")
        if isinstance(self.args, dict) and isinstance(offset := self.args.get("offset"), int):
            return self.name, self.args | {"offset": offset + 1}  # It counts lines from 0.
        return self.name, self.args


class FunctionResponse(Record):
    id: str = ""
    name: str = ""
    response: dict[str, Any] = {}
    parts: list[Record] = []  # Images.

    def outcome(self) -> tuple[str, bool, int | None]:
        """Return the text that the model got, whether the call failed, and its exit code."""
        text = "".join(each for each in self.response.values() if isinstance(each, str))
        code = exit_code(text[-300:]) if TOOLS.kind_of(self.name) == "shell" else None
        return text, "error" in self.response or bool(code), code


class Part(Record, rename="camel"):
    text: str | None = None
    thought: bool = False
    inline_data: Record | None = None
    function_call: FunctionCall | None = None
    function_response: FunctionResponse | None = None


class Message(Record):
    parts: list[Part] = []

    @property
    def text(self) -> str:
        return "".join(part.text or "" for part in self.parts if not part.thought)


class Event(Record):
    """What the agent notes of a response or a call, also of a subagent's."""

    name: str = field(default="", name="event.name")
    prompt_id: str = ""
    model: str | None = None
    input_token_count: Tokens = None  # Includes what was read from the cache, or written to it.
    cached_content_token_count: Tokens = None
    output_token_count: Tokens = None
    thoughts_token_count: Tokens = None
    total_token_count: Tokens = None
    response_text: str | None = None
    subagent_name: str | None = None
    call_id: str | None = None
    function_name: str = ""
    function_args: Any = None
    success: bool = True
    error: str | None = None
    content_length: Tokens = None

    @property
    def subagent(self) -> str:
        """Return the id in a subagent's "SESSION#ID#ROUND", else its name, else nothing."""
        return "".join(self.prompt_id.split("#")[1:-1]) or self.subagent_name or ""


class Payload(Record, rename="camel"):
    ui_event: Event | None = None
    custom_title: Any = None
    title_source: str | None = None
    display_text: str | None = None  # What was typed, where that was expanded for the model.
    compressed_history: list[Message] = []


class Fork(Record, rename="camel"):
    session_id: str = ""


class Line(Record, rename="camel"):
    type: str = ""
    subtype: str | None = None
    uuid: str = ""
    session_id: str = ""
    timestamp: Stamp = None
    cwd: str = ""
    git_branch: str | None = None
    version: str | None = None
    is_sidechain: bool = False
    forked_from: Fork | None = None
    message: Message = field(default_factory=Message)
    system_payload: Payload = field(default_factory=Payload)


def classify(line: Line) -> Iterator[Piece]:
    """Yield the pieces of a user message, each with who wrote it."""
    text, shown = line.message.text, line.system_payload.display_text
    if line.subtype not in _BY_A_PERSON:
        yield "injected", text
    elif shown and shown != text:
        yield from (("typed", shown), ("injected", text.replace(shown, "", 1)))
    else:
        yield from peel(text, _TAGS)

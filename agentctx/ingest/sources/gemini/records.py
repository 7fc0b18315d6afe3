"""The parts of Gemini CLI's records that we use, and who wrote what in its user messages."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import field

from agentctx.core.conversation import Kind
from agentctx.ingest.sources.authorship import Piece, peel
from agentctx.ingest.sources.fields import Record, Stamp, Tokens
from agentctx.ingest.sources.tools import Tools, exit_code

TOOLS = Tools(
    {
        "read": "read_many_files",
        "search": "list_directory search_file_content",
        "edit": "replace",
        "shell": "run_shell_command",
        "agent": "invoke_agent delegate_to_agent",
        "web": "google_web_search",
        "skill": "activate_skill",
    },
    {"path": "absolute_path", "folder": "dir_path", "name": "agent_name"},
)
_TAGS: dict[str, Kind] = {"session_context": "injected", "hook_context": "injected"}
_ADDED = (
    "This is the Gemini CLI. We are setting up",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
    "System: Please continue.",
    "System: Potential loop detected.",
)
_LOADED = re.compile(r"(<loaded_context>.*</loaded_context>)", re.S)
# The model writes the summary, and can put its notes first or be cut off.
_SNAPSHOT = re.compile(r"(?:^|>)[^\S\n]*<state_snapshot>", re.M)
_REFERENCED = re.compile(r"\n?--- Content from referenced files ---")
_SHELL = re.compile(r"I ran the following shell command:\n```sh\n(.*?)\n```\n\n(This prod.*)", re.S)
_SERVER = re.compile(r"\((.+) MCP Server\)")


class Counts(Record):
    input: Tokens = None  # Includes the cached part.
    cached: Tokens = None
    output: Tokens = None
    thoughts: Tokens = None  # Billed on top of the output.


class ToolCall(Record, rename="camel"):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    display_name: str | None = None
    result: Any = None

    @property
    def tool(self) -> str:
        """Return the name as other agents spell it, which marks an MCP server's tools."""
        server = _SERVER.search(self.display_name or "")
        return f"mcp__{server[1]}__{self.name}" if server else self.name

    def outcome(self) -> tuple[str, bool, int | None]:
        """Return the text that the model got, whether the call failed, and its exit code."""
        text = text_of(self.result)
        for reply in parts_with(self.result, "functionResponse"):
            response = reply.get("response") if isinstance(reply, dict) else None
            text += text_of(list(response.values()) if isinstance(response, dict) else response)
        code = exit_code(text[-300:]) if TOOLS.kind_of(self.tool) == "shell" else None
        return text, self.status == "error" or bool(code), code


class Line(Record, rename="camel"):
    """A header, a message or an update. A whole document is a header with its messages."""

    session_id: str | None = None
    kind: str | None = None
    start_time: Stamp = None
    summary: Any = None  # Of the session, in a line.
    directories: list[str] | None = None
    messages: "list[Line] | None" = None
    id: str | None = None
    type: str = ""
    timestamp: Stamp = None
    model: str | None = None
    content: Any = None
    display_content: Any = None  # What was typed, where that was expanded for the model.
    tokens: Counts | None = None
    tool_calls: list[ToolCall] | None = None
    update: "Line | None" = field(default=None, name="$set")
    patch: Record | None = field(default=None, name="$patch")
    rewind: Any = field(default=None, name="$rewindTo")


def classify(message: Line) -> Iterator[Piece]:
    """Yield the pieces of a user message, each with who wrote it."""
    text, shown = text_of(message.content), text_of(message.display_content)
    if parts_with(message.content, "functionResponse"):
        yield "injected", text  # Results are taken from the response that called for them.
    elif shown and shown != text:
        yield from (("typed", shown), ("injected", text.removeprefix(shown)))
    elif _SNAPSHOT.match(text) or (_SNAPSHOT.search(text) and "</state_snapshot>" in text):
        yield "summary", text
    elif text.startswith(_ADDED):
        yield "injected", text
    elif found := _SHELL.match(text):
        yield from (("typed", f"!{found[1]}"), ("injected", found[2]))
    else:
        own, *files = _REFERENCED.split(text, maxsplit=1)
        for kind, piece in peel(own, _TAGS):
            for index, part in enumerate([piece] if kind == "typed" else _LOADED.split(piece)):
                yield "instructions" if index % 2 else kind, part
        yield "injected", "".join(files)


def parts_with(content: Any, key: str) -> list[Any]:
    """Return the value under the key of each part that has it."""
    parts = content if isinstance(content, list) else ()
    return [part[key] for part in parts if isinstance(part, dict) and key in part]


def text_of(content: Any, thoughts: bool = False) -> str:
    parts = content if isinstance(content, list) else [content]
    said = (p for p in parts if thoughts or not (isinstance(p, dict) and p.get("thought")))
    texts = (part.get("text") if isinstance(part, dict) else part for part in said)
    return "".join(text for text in texts if isinstance(text, str))

"""The parts of pi's entries that we use, and who wrote what in its user messages."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import field

from agentctx.ingest.sources.authorship import Piece, peel
from agentctx.ingest.sources.fields import Dollars, Record, Stamp, Tokens
from agentctx.ingest.sources.tools import Tools, exit_code

TOOLS = Tools({"search": "find", "shell": "powershell"}, {})
INSTRUCTIONS = "project_instructions"  # The element around each file in the system prompt.
_SCRIPTED = re.compile(r"\btools\.(mcp__\w{1,200})")
_SKILL = re.compile(r'<skill name="([^"\n]{1,80})"')


class Cost(Record):
    total: Dollars = None


class Usage(Record, rename="camel"):
    input: Tokens = None
    output: Tokens = None  # Includes the reasoning.
    cache_read: Tokens = None
    cache_write: Tokens = None
    hourly: Tokens = field(default=None, name="cacheWrite1h")  # Of what was written.
    cost: Cost | None = None


class Block(Record):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str = ""
    name: str = ""
    arguments: Any = None
    status: str = ""  # Of a call that a script made.

    @property
    def tool(self) -> str:
        """Return the tool's name or, for a script, that of the first MCP tool that it calls."""
        found = _SCRIPTED.search(str(self.arguments)) if self.name == "codemode" else None
        return found[1] if found else self.name


class Nested(Record):
    calls: list[Block] = []


class Message(Record, rename="camel"):
    role: str = ""
    content: str | list[Block] | None = None
    model: str | None = None
    usage: Usage | None = None
    # Of the system's message. A later one has only what has changed.
    sections: dict[str, str | None] | None = None
    tools_added: list[dict[str, Any]] | None = None
    tools_removed: list[Record] | None = None
    # Of a tool's result.
    tool_call_id: str = ""
    tool_name: str = ""
    is_error: bool | None = None
    nested_calls: Nested | None = None
    # Of a command that the user ran.
    command: str = ""
    output: str = ""
    exclude_from_context: bool | None = None

    @property
    def blocks(self) -> list[Block]:
        return self.content if isinstance(self.content, list) else [Block("text", self.content)]

    @property
    def text(self) -> str:
        texts = *(block.text for block in self.blocks), *(self.sections or {}).values()
        return "\n".join(filter(None, texts))

    def outcome(self) -> tuple[str, bool, int | None]:
        """Return the text that the model got, whether the call failed, and its exit code."""
        text, failed = self.text, bool(self.is_error)
        is_command = failed and TOOLS.kind_of(self.tool_name) == "shell"
        return text, failed, exit_code(text[-60:]) if is_command else None


class Entry(Record, rename="camel"):
    type: str = ""
    id: str = ""
    parent_id: str | None = None
    timestamp: Stamp = None
    cwd: str = ""
    parent_session: str | None = None  # The path of the file that a fork came from.
    message: Message | None = None
    model: str | None = None
    model_id: str | None = None
    thinking_level: str | None = None
    usage: Usage | None = None
    summary: str | None = None
    from_hook: bool | None = None  # An extension wrote the summary.
    content: str | list[Block] | None = None  # What an extension adds.
    name: str | None = None

    @property
    def said(self) -> Message:
        """Return the entry's message, which for most types is empty."""
        if self.type == "custom_message":
            return Message("custom", self.content)
        return self.message or Message()


def classify(message: Message) -> Iterator[Piece]:
    """Yield the pieces of a message that the model gets as the user's, with who wrote each."""
    if message.role == "bashExecution":
        if not message.exclude_from_context:
            yield from (("typed", f"!{message.command}"), ("injected", message.output))
    elif message.role == "user":
        if skill := skill_in(message):
            yield "typed", f"/skill:{skill}"
        yield from peel(message.text, {"skill": "injected", "file": "injected"})
    else:
        yield "injected", message.text


def skill_in(message: Message) -> str:
    """Return the name of the skill that the user called with this message, if any."""
    return found[1] if (found := _SKILL.match(message.text)) else ""

"""The parts of Cline's documents that we use, and who wrote what in its user messages."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from msgspec import field

from agentctx.core.clock import FOREVER, instant
from agentctx.ingest.sources import fields
from agentctx.ingest.sources.authorship import Piece, peel
from agentctx.ingest.sources.cline.paths import MESSAGES
from agentctx.ingest.sources.fields import Record, Stamp, Tokens
from agentctx.ingest.sources.tools import Tools
from agentctx.ingest.transcript import Transcript

R = TypeVar("R", bound=Record)

TOOLS = Tools(
    {
        "read": "read_files",
        "search": "search_codebase",
        "edit": "editor",
        "shell": "run_commands",
        "agent": "spawn_agent team_run_task",
        "web": "fetch_web_content",
        "skill": "skills",
    },
    {},
)
_WRAPPED = re.compile(r'<user_(input|command)(?: slash="([^"]*)")?[^<>]*>(.*)</user_\1>(.*)', re.S)
_ADDED = "[TASK RESUMPTION]", "The user approved switching to act mode."


class Outcome(NamedTuple):
    text: str
    failed: bool


class Block(Record):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None

    def calls(self) -> list[tuple[str, str, Any]]:
        """Return the id, tool and arguments of each call. One block may list files or commands."""
        tool = f"mcp__{self.name}" if "__" in self.name else self.name
        items = [self.input]
        if tool == "read_files":
            items = _items(self.input, "path", "files", "file_paths", "paths")
        elif tool == "run_commands":
            items = [*map(_command, _items(self.input, "command", "commands"))]
        return [(f"{self.id} {n}", tool, each) for n, each in enumerate(items)]

    def outcomes(self, calls: int) -> list[Outcome]:
        """Return the result of each of so many calls. A refusal is one text for them all."""
        content = fields.decoded(self.content) or self.content
        items = content if isinstance(content, list) and len(content) == calls else [content]
        found = [self._outcome(each) for each in items]
        return found + [Outcome("", found[0].failed)] * (calls - len(found)) if calls else []

    def _outcome(self, item: Any) -> Outcome:
        if isinstance(item, dict) and "success" in item:
            return Outcome(_text(item.get("result") or item.get("error")), not item["success"])
        reports = TOOLS.kind_of(self.name) in ("read", "edit", "shell")  # Success, if it had any.
        refused = isinstance(item, dict) and item.get("isError") is True
        return Outcome(_text(item), reports or refused or bool(self.is_error))


class Metrics(Record, rename="camel"):
    input_tokens: Tokens = None  # Includes both parts of the cache.
    output_tokens: Tokens = None  # Lacks the reasoning.
    cache_read_tokens: Tokens = None
    cache_write_tokens: Tokens = None


class Model(Record):
    id: str = ""


class About(Record, rename="camel"):
    kind: str | None = None  # Set on what the agent adds.
    display_only: bool = False


class Message(Record, rename="camel"):
    id: str = ""
    role: str = ""
    ts: Stamp = None
    content: str | list[Block] = ""
    model_info: Model | None = None
    metrics: Metrics | None = None
    metadata: About = field(default_factory=About)

    @property
    def blocks(self) -> list[Block]:
        return [Block("text", self.content)] if isinstance(self.content, str) else self.content

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks if block.text)


class Origin(Record, rename="camel"):
    mode: str = ""
    version: str = ""
    parent_thread_id: str = ""


class Document(Record, rename={"session_id": "sessionId"}):
    """A thread's messages, or what a compaction has left of the first so many."""

    session_id: str = ""
    agent: str = ""
    origin: Origin = field(default_factory=Origin)
    system_prompt: str | None = None
    messages: list[Message] = []
    source_message_count: int = -1

    def sent(self) -> list[Message]:
        """Return the messages without those that are only for the screen."""
        return [each for each in self.messages if not each.metadata.display_only]

    def summary(self) -> str:
        return "".join(m.text for m in self.messages if m.metadata.kind == "compaction_summary")


class Git(Record):
    url: str | None = None
    branch: str | None = None


class Copied(Record, rename="camel"):
    forked_from_session_id: str = ""
    imported_at: Stamp = None


class Metadata(Record, rename="camel"):
    title: Any = None
    git: Git = field(default_factory=Git)
    fork: Copied = field(default_factory=Copied)
    imported_from: Copied = field(default_factory=Copied)
    session_history_origin: Origin = field(default_factory=Origin)


class Manifest(Record):
    cwd: str = ""
    model: str = ""
    prompt: str | None = None
    started_at: Stamp = None
    ended_at: Stamp = None
    metadata: Metadata = field(default_factory=Metadata)

    def imported_until(self) -> int:
        """Return when the session was copied from another agent's, with its usage; else 0."""
        is_imported = self.metadata.session_history_origin.mode == "import"
        return instant(self.metadata.imported_from.imported_at) or (FOREVER if is_imported else 0)


def manifest_of(transcript: Transcript) -> Manifest:
    folder = os.path.dirname(transcript.path)
    return _beside(transcript, f"{folder}/{os.path.basename(folder)}.json", Manifest)


def compaction_of(transcript: Transcript) -> Document:
    """Return the thread's latest compaction. Cline keeps no earlier one."""
    path = transcript.path.removesuffix(MESSAGES) + ".compaction.json"
    return _beside(transcript, path, Document)


def classify(message: Message) -> Iterator[Piece]:
    """Yield the pieces of a user message, each with who wrote it."""
    text = message.text
    if message.metadata.kind == "compaction_summary":
        yield "summary", text
    elif message.metadata.kind:
        yield "injected", text
    elif not (found := _WRAPPED.search(text)):
        yield "injected" if text.startswith(_ADDED) else "typed", text
    elif found[2]:
        yield from (("typed", f"/{found[2]}"), ("injected", found[3] + found[4]))
    elif found[3].startswith(_ADDED):
        yield "injected", text
    else:
        yield "injected", text[: found.start()]
        yield from peel(found[3], {"mode_notice": "injected"})
        yield "injected", found[4]


def _beside(transcript: Transcript, path: str, kind: type[R]) -> R:
    return (transcript.document(kind, path) if os.path.isfile(path) else None) or kind()


def _items(given: Any, name: str, *lists: str) -> list[Any]:
    """Return a tool's list as tables of arguments. Cline also takes one item, and bare texts."""
    if isinstance(given, dict):
        given = next((given[key] for key in lists if key in given), given)
    items = given if isinstance(given, list) and given else [given]
    return [{name: each} if isinstance(each, str) else each for each in items]


def _command(given: Any) -> Any:
    if isinstance(given, dict) and isinstance(words := given.get("args"), list):
        return {"command": f"{given.get('command')} {shlex.join(map(str, words))}"}
    return given


def _text(value: Any) -> str:
    """Return the text in a result, which may be a list of parts, or an MCP server's reply."""
    if isinstance(value, dict) and isinstance(value.get("content"), list):
        value = value["content"]
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        texts = (each.get("text") or each.get("result") for each in value)
        return "\n".join(text for text in texts if isinstance(text, str))
    return "" if value is None else str(value)

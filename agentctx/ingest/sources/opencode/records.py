"""The parts of OpenCode's records that we use, in the shape that version 1 gives them."""

from collections.abc import Iterator
from typing import Any

from msgspec import field

from agentctx.core.events import Call, CallKind
from agentctx.ingest.sources.fields import Dollars, ExitCode, Record, Stamp, Tokens, Total
from agentctx.ingest.sources.tools import Tools
from agentctx.ingest.transcript import Transcript


class BuiltIn(Tools):
    """OpenCode's tools, and those that a fork adds. Any other name with "_" is SERVER_TOOL."""

    def __init__(self, added: dict[CallKind, str]) -> None:
        own: dict[CallKind, str] = {"search": "codesearch", "edit": "patch"}
        both = {kind: f"{own.get(kind, '')} {added.get(kind, '')}" for kind in own | added}
        super().__init__(both, {"patch": "patchText", "name": "id"})
        self._own = {"apply_patch", "plan_enter", "plan_exit", *" ".join(added.values()).split()}

    def call(self, seq: int, at: int, id: str, tool: str, args: Any, cwd: str) -> tuple[Call, int]:
        if "_" in tool and tool not in self._own and not tool.startswith("mcp__"):
            tool = "mcp__" + tool.replace("_", "__", 1)  # As other agents spell it.
        return super().call(seq, at, id, tool, args, cwd)


TOOLS = BuiltIn({})


class Cache(Record):
    read: Tokens = None
    write: Tokens = None


class Counts(Record):
    input: Tokens = None
    output: Tokens = None
    reasoning: Tokens = None
    total: Total = None
    cache: Cache = field(default_factory=Cache)


class Time(Record):
    created: Stamp = None
    updated: Stamp = None


class Session(Record):
    id: str = ""
    parent: str | None = field(default=None, name="parentID")
    directory: str | None = None
    time: Time = field(default_factory=Time)
    version: str | None = None  # Of the release that began it.
    title: Any = None
    agent: Any = None


class Message(Record):
    id: str = ""
    role: str = ""
    model: str | None = field(default=None, name="modelID")
    summary: bool | Record | None = None
    tokens: Counts | None = None
    cost: Dollars = None
    time: Time = field(default_factory=Time)
    agent: Any = None


class Metadata(Record):
    exit: ExitCode = None
    truncated: Any = None


class ToolState(Record):
    status: str = ""
    input: Any = None
    output: str | None = None
    error: str | None = None
    metadata: Metadata | None = None

    def outcome(self) -> tuple[str, bool, int | None]:
        """Return the text that the model got, whether the call failed, and its exit code."""
        code = self.metadata.exit if self.metadata else None
        return self.output or self.error or "", self.status == "error" or bool(code), code


class Part(Record):
    type: str = ""
    text: str | None = None
    synthetic: bool | None = None
    mime: str | None = None
    tool: str = ""
    state: ToolState | None = None
    tokens: Counts | None = None
    cost: Dollars = None


Messages = Iterator[tuple[Message, list[Part | None]]]


def files_in(transcript: Transcript, folder: str) -> list[str]:
    """Return the records' paths in a folder of the JSON store, oldest first."""
    return [path for path in transcript.listing(folder) if path.endswith(".json")]


def parts_of(transcript: Transcript, storage: str, message: str) -> list[Part | None]:
    paths = files_in(transcript, f"{storage}/part/{message}")
    return [transcript.document(Part, path) for path in paths]

"""Gemini CLI: an update log, or in older versions one document, that rewrites its messages."""

import os
import re
from typing import Any

from msgspec import field

from agentctx.core.clock import instant
from agentctx.core.events import Item, Request, Result, Thread, fingerprint
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import fields, tools
from agentctx.ingest.sources.fields import Record, Stamp, Tokens
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.transcript import Transcript

_WORKSPACE = re.compile(r"Workspace Directories:\*\*\s+- (.+)|working in the directory: (.+)")
_LOADED = re.compile(r"<loaded_context>.*</loaded_context>", re.S)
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


class Line(Record, rename="camel"):
    """A header, a message or an update. A whole document is a header with its messages."""

    session_id: str | None = None
    start_time: Stamp = None
    directories: list[str] | None = None
    messages: "list[Line] | None" = None
    id: str | None = None
    type: str = ""
    timestamp: Stamp = None
    model: str | None = None
    content: Any = None
    tokens: Counts | None = None
    tool_calls: list[ToolCall] | None = None
    update: "Line | None" = field(default=None, name="$set")
    patch: Record | None = field(default=None, name="$patch")
    rewind: Any = field(default=None, name="$rewindTo")


class State(Position):
    thread: Thread | None = None
    seen: set[int] = set()  # Of a document: the versions of messages that have been logged.
    last: Request | None = None


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    parser = _Parser(transcript, fields.restore(state, State), log)
    if not transcript.path.endswith(".json"):
        for line in transcript.records(Line):
            parser.feed(line)
    elif document := transcript.document(Line):
        versions = {fingerprint(repr(message)): message for message in document.messages or ()}
        document.messages = [m for key, m in versions.items() if key not in parser.state.seen]
        parser.state.seen = set(versions)
        parser.feed(document)
    return fields.save(parser.state)


class _Parser(Parser[State]):
    def feed(self, line: Line) -> None:
        state = self.state
        stamp = instant(line.timestamp or line.start_time)
        state.at = stamp or state.at or self.transcript.modified_at
        if state.thread is None or line.session_id not in (None, state.thread.native):
            state.thread, state.last = self._open(line), None
        if line.type == "user":
            self._user(line, self.log.of(state.thread))
        elif line.type == "gemini":
            self._response(line, self.log.of(state.thread))
        elif not (
            line.type in ("info", "error", "warning")
            or line.session_id
            or line.update
            or line.patch
            or line.rewind
        ):
            self.transcript.skip_unknown(line.type)
        # Messages that an update removes were paid for all the same.
        for message in (line.update or line).messages or ():
            self.feed(message)

    def _open(self, header: Line) -> Thread:
        project, _, below = self.transcript.path.rpartition("/chats/")
        parent, _, name = below.encode(errors="replace").decode().rpartition("/")
        cwd = self.transcript.note(f"{project}/.project_root") or self._registered(project)
        cwd = cwd or "".join((header.directories or [])[:1])
        return Thread(header.session_id or name, self.state.at, cwd, parent=parent)

    def _registered(self, project: str) -> str:
        registry = os.path.normpath(f"{project}/../../projects.json")
        name = re.escape(os.path.basename(project))
        found = re.search(rf'"([^"\\]+)"\s*:\s*"{name}"', self.transcript.note(registry))
        return found[1] if found else ""

    def _user(self, line: Line, out: ThreadLog) -> None:
        """Tool results are repeated here; they are taken from the response that called for them."""
        text = _text(line.content)
        pieces: list[tuple[Any, int, str]] = []
        if text.startswith("<session_context>"):
            if not out.thread.cwd and (found := _WORKSPACE.search(text)):
                out.thread.cwd = (found[1] or found[2]).strip()
            loaded = sum(map(len, _LOADED.findall(text)))
            pieces += [("injected", len(text) - loaded, "session_context")]
            pieces += [("instructions", loaded, "GEMINI.md")] * bool(loaded)
        elif "<state_snapshot>" in text[:200]:
            pieces += [("compaction", 0, ""), ("summary", len(text), "")]
            if last := self.state.last:
                out.bill(fields.before_compaction(last, len(text)))
        elif text:
            pieces.append(("prompt", len(text), ""))
        if isinstance(line.content, list):
            pieces += [("image", 0, "") for p in line.content if _has(p, "inlineData")]
        for index, piece in enumerate(pieces):
            id = fingerprint(f"{line.id} {index}") if line.id else 0
            out.add(Item(self._next(), self.state.at, *piece, id))

    def _response(self, line: Line, out: ThreadLog) -> None:
        at, seq = self.state.at, self._next()
        id = line.id or str(at)
        visible = len(_text(line.content))
        for index, made in enumerate(line.tool_calls or ()):
            name = made.name
            if server := _SERVER.search(made.display_name or ""):
                name = f"mcp__{server[1]}__{name}"
            call_id = f"{id} {made.id or index}"
            call, size = tools.call(self._next(), at, call_id, name, made.args, out.thread.cwd)
            visible += size
            out.add(call)
            if made.status in ("success", "error", "cancelled"):
                text = _output(made.result)
                code = tools.exit_code(text[-300:]) if call.kind == "shell" else None
                failed = made.status == "error" or bool(code)
                out.add(Result(self._next(), at, call.id, len(text), failed, code))
        if counts := line.tokens:
            cached = counts.cached or 0
            key = fingerprint(id if len(id) >= 32 else f"{out.thread.native} {id}")
            usage = max(0, (counts.input or 0) - cached), cached, 0, 0
            output = (counts.output or 0) + (counts.thoughts or 0)
            self.state.last = Request(
                seq, at, key, line.model or "", *usage, output, visible=visible
            )
            out.bill(self.state.last)


def _has(part: Any, name: str) -> bool:
    return isinstance(part, dict) and name in part


def _text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = [part["text"] if _has(part, "text") else part for part in parts]
    return "".join(text for text in texts if isinstance(text, str))


def _output(result: Any) -> str:
    text = _text(result)
    for part in result if isinstance(result, list) else ():
        if _has(part, "functionResponse") and _has(part["functionResponse"], "response"):
            response = part["functionResponse"]["response"]
            text += _text(list(response.values()) if isinstance(response, dict) else response)
    return text

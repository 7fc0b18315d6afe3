"""Gemini CLI: an update log, or in older versions one document, that rewrites its messages."""

import os
import re

from agentctx.core.clock import instant
from agentctx.core.conversation import Kind
from agentctx.core.events import Item, ItemKind, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import authorship, fields, git_output
from agentctx.ingest.sources.gemini.records import TOOLS, Line, classify, parts_with, text_of
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.transcript import Transcript

_WORKSPACE = re.compile(r"Workspace Directories:\*\*\s+- (.+)|working in the directory: (.+)")
_TOO_LARGE = "Output too large. Showing first"
_OMITTED = re.compile(r"\[([0-9][0-9.,'\s]{0,14}) characters omitted\]")  # In any locale.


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
            self._user(line, self.log.for_thread(state.thread))
        elif line.type == "gemini":
            self._response(line, self.log.for_thread(state.thread))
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
        if not line.type:
            self.log.title(state.thread.native, state.at, (line.update or line).summary)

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
        text = text_of(line.content)
        is_opening = not out.thread.cwd and text.startswith("<session_context>")
        if is_opening and (found := _WORKSPACE.search(text)):
            out.thread.cwd = (found[1] or found[2]).strip()
        pieces = authorship.sizes(text, classify(line), _describe)
        if pieces and pieces[0][0] == "summary":
            pieces.insert(0, ("compaction", 0, ""))
            if last := self.state.last:
                out.bill(fields.before_compaction(last, len(text)))
        pieces += [("image", 0, "") for _ in parts_with(line.content, "inlineData")]
        for index, piece in enumerate(pieces):
            id = fingerprint(f"{line.id} {index}") if line.id else 0
            out.add(Item(self._next(), self.state.at, *piece, id))

    def _response(self, line: Line, out: ThreadLog) -> None:
        at, seq = self.state.at, self._next()
        id = line.id or str(at)
        visible = len(text_of(line.content, thoughts=True))
        for index, made in enumerate(line.tool_calls or ()):
            call_id = f"{id} {made.id or index}"
            call, size = TOOLS.call(self._next(), at, call_id, made.tool, made.args, out.thread.cwd)
            visible += size
            out.add(call)
            if made.status in ("success", "error", "cancelled"):
                text, failed, code = made.outcome()
                result = Result(self._next(), at, call.id, len(text), failed, code)
                out.add(git_output.noted(result, text))
                if _TOO_LARGE in text[:200]:
                    found = _OMITTED.search(text)
                    result.cut, result.omitted = (
                        True,
                        int(re.sub(r"\D", "", found[1])) if found else 0,
                    )
        if counts := line.tokens:
            cached = counts.cached or 0
            key = fingerprint(id if len(id) >= 32 else f"{out.thread.native} {id}")
            usage = max(0, (counts.input or 0) - cached), cached, 0, 0
            output = (counts.output or 0) + (counts.thoughts or 0)
            self.state.last = Request(
                seq, at, key, line.model or "", *usage, output, visible=visible
            )
            out.bill(self.state.last)


def _describe(kind: Kind, text: str) -> tuple[ItemKind, str] | None:
    if kind == "injected" and text.endswith("</session_context>"):  # Also the part after GEMINI.md.
        return kind, "session_context"
    return (kind, "GEMINI.md") if kind == "instructions" else None

"""Kimi Code: a file of JSON lines for each agent of a session. A fork copies every one of them."""

import os

from msgspec.structs import replace

from agentctx.core.clock import instant
from agentctx.core.events import EFFORTS, Item, ItemKind, Marker, Purpose, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint, local_id
from agentctx.ingest.log import Log
from agentctx.ingest.sources import authorship, fields, git_output, schemas, tools
from agentctx.ingest.sources.kimi.records import (
    FAMILIES,
    MAIN,
    TOOLS,
    Line,
    Message,
    Step,
    Usage,
    classify,
    session_of,
)
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.transcript import Transcript

_RANKS = {"generated": 1, "custom": 2}  # Any other title is the first prompt, or a placeholder.


class State(Position):
    thread: Thread | None = None
    prompt: str = ""  # The latest one's id.
    model: str = ""
    compacting: str = ""  # "auto" or "manual", from a compaction's start to its summary.
    last: Request | None = None
    schemas: dict[str, int] = {}  # Their size for each server.
    marks: dict[str, str] = {}


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    if transcript.path.endswith(".json"):
        id, session = session_of(transcript)
        if rank := _RANKS.get(session.title_kind or ""):
            log.title(id, instant(session.updated_at), session.title, rank)
        return b""
    parser = _Parser(transcript, fields.restore(state, State), log)
    for line in transcript.records(Line):
        parser.feed(line)
    return fields.save(parser.state)


class _Parser(Parser[State]):
    def __init__(self, transcript: Transcript, state: State, log: Log) -> None:
        super().__init__(transcript, state, log)
        id, session = session_of(transcript)
        opened_at = instant(session.created_at)
        self.forked_at = opened_at if session.forked_from else 0
        self.agent = os.path.basename(os.path.dirname(transcript.path))
        thread = Thread(id, opened_at, session.cwd, forked_from=session.forked_from or "")
        if self.agent != MAIN:
            name = self.agent.encode(errors="replace").decode()
            thread = Thread(f"{id}/{name}", 0, session.cwd, parent=id)
        state.thread = state.thread or thread
        self.out = log.for_thread(state.thread)

    def feed(self, line: Line) -> None:
        state, kind, thread = self.state, line.type, self.out.thread
        if kind == "agent.message.appended":  # A second copy, with an earlier time.
            return
        state.at = instant(line.time) or state.at
        thread.opened_at = thread.opened_at or state.at
        if kind == "context.append_loop_event" and line.event:
            self._step(line.event)
        elif kind == "usage.record":
            self._bill(line, line.usage or Usage())
        elif kind == "llm.request":
            state.model = line.model or ""
            self._mark(effort=line.thinking_effort if line.thinking_effort in EFFORTS else None)
        elif kind == "context.append_message" and isinstance(line.message, Message):
            self._user(line.message)
        elif kind == "turn.prompt":
            state.prompt = line.prompt_id or ""
        elif kind == "profile.bind":
            self._profile(line)
        elif kind == "llm.tools_snapshot":
            self._schemas(line)
        elif kind == "full_compaction.begin":
            state.compacting = "manual" if line.source == "manual" else "auto"
        elif kind == "context.apply_compaction":
            self._item("compaction", 0, "manual" if state.compacting == "manual" else "")
            self._item("summary", fields.size_of(line.context_summary or line.summary))
            state.compacting = ""
        elif kind.partition(".")[0] not in FAMILIES:
            self.transcript.skip_unknown(kind)

    @property
    def _at(self) -> int:
        return self.state.at or self.transcript.modified_at

    def _item(self, kind: ItemKind, size: int, label: str = "") -> None:
        self.out.add(Item(self._next(), self._at, kind, size, label))

    def _mark(self, **now: str | None) -> None:
        for mark in fields.changed_marks(self.state.marks, **now):
            self.out.add(Marker(self._next(), self._at, *mark))

    def _profile(self, line: Line) -> None:
        thread = self.out.thread
        if line.environment_disclosure:
            thread.cwd = thread.cwd or line.environment_disclosure.cwd
        if not self.state.last:
            self._item("system", len(line.system_prompt or ""))
        self._mark(subagent=line.profile_name if thread.parent else None)

    def _schemas(self, line: Line) -> None:
        before, self.state.schemas = self.state.schemas, schemas.sizes(line.tools or ())
        for change in schemas.changes(before, self.state.schemas):
            self._item(*change)

    def _user(self, message: Message) -> None:
        if message.role != "user":
            return
        origin, text = message.origin, fields.text_of(message.content)
        if origin.called_skill:
            self.out.add(Marker(self._next(), self._at, "skill", origin.called_skill[:80]))
        for kind, size, label in authorship.sizes(text, classify(message)):
            if kind == "injected" and origin.skill_name:
                self._item("skills", size, origin.skill_name[:80])
            else:
                self._item(kind, size, (origin.variant or label)[:80])
        for _ in range(fields.images_in(message.content)):
            self._item("image", 0)

    def _bill(self, line: Line, usage: Usage) -> None:
        """Note a response. It has no id, but a fork's copy keeps its prompt and its time."""
        state = self.state
        sent = usage.input_other or 0, usage.input_cache_read or 0, usage.input_cache_creation or 0
        key = fingerprint(f"{state.prompt} {self._at} {sent} {usage.output}")
        model = state.model or line.model or ""
        purpose: Purpose = "compaction" if state.compacting else "aside"
        state.last = Request(self._next(), self._at, key, model, *sent, 0, usage.output or 0)
        state.last.purpose = purpose if line.usage_scope == "session" else ""
        state.last.copied = self._at < self.forked_at
        self.out.bill(replace(state.last))

    def _step(self, step: Step) -> None:
        visible, last = 0, self.state.last
        if step.part:
            visible = len(step.part.text or step.part.think or "")
        elif step.type == "tool.call":
            cwd = self.out.thread.cwd
            call, visible = TOOLS.call(
                self._next(), self._at, step.tool_call_id, step.name, step.args, cwd
            )
            self.out.add(call)
        elif reply := step.result:
            text = reply.text
            result = Result(self._next(), self._at, local_id(step.tool_call_id), len(text))
            result.failed, result.cut = reply.is_error, reply.truncated
            result.exit_code = tools.exit_code(text[-300:]) if reply.is_error else None
            result.images = fields.images_in(reply.output)
            self.out.add(git_output.noted(result, text))
        if visible and last:
            last.visible += visible
            self.out.bill(replace(last))

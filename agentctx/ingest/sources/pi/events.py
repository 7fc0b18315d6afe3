"""pi: a file of entries for each session. A fork copies them, with their ids and times."""

import os

import msgspec

from agentctx.core.clock import instant
from agentctx.core.events import Item, Marker, Purpose, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint, local_id
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import authorship, fields, git_output, system_prompt
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.sources.pi import records
from agentctx.ingest.sources.pi.records import TOOLS, Entry, Message, Usage
from agentctx.ingest.sources.tools import server_of
from agentctx.ingest.transcript import Transcript

_SILENT = {"session", "custom", "label", "context_edit"}


class State(Position):
    thread: Thread | None = None
    model: str = ""  # A summary's entry names none.
    last: Request | None = None
    prompted: bool = False  # The system prompt has been logged.


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    parser = _Parser(transcript, fields.restore(state, State), log)
    for entry in transcript.records(Entry):
        parser.feed(entry)
    return fields.save(parser.state)


def id_in(path: str) -> str:
    """Return the session's id in the name of its file, which begins with a time."""
    name = os.path.basename(path).removesuffix(".jsonl").encode(errors="replace").decode()
    return name.partition("_")[2] or name


class _Parser(Parser[State]):
    def feed(self, entry: Entry) -> None:
        state = self.state
        state.at = instant(entry.timestamp) or state.at or self.transcript.modified_at
        if state.thread is None:
            native = (entry.type == "session" and entry.id) or id_in(self.transcript.path)
            origin = id_in(entry.parent_session or "")
            state.thread = Thread(native, state.at, entry.cwd, forked_from=origin)
        out = self.log.for_thread(state.thread)
        if entry.type in ("message", "custom_message"):
            self._message(entry, entry.said, out)
        elif entry.type in ("compaction", "branch_summary"):
            self._summary(entry, out)
        elif entry.type == "usage":  # Such as a request that keeps the cache warm.
            self._bill(entry, entry.usage, entry.model, out, "aside")
        elif entry.type == "model_change":
            state.model = entry.model_id or ""
        elif entry.type == "thinking_level_change":
            out.add(Marker(self._next(), state.at, "effort", (entry.thinking_level or "")[:80]))
        elif entry.type == "session_info":
            self.log.title(state.thread.native, state.at, entry.name, rank=2)
        elif entry.type not in _SILENT:
            self.transcript.skip_unknown(entry.type)

    def _message(self, entry: Entry, message: Message, out: ThreadLog) -> None:
        if message.role == "assistant":
            self._response(entry, message, out)
        elif message.role == "toolResult":
            self._result(message, out)
            self._bill(entry, message.usage, message.model, out, "aside")
        elif message.role == "system":
            self._system(message, out)
        else:
            self._user(message, out)

    def _system(self, message: Message, out: ThreadLog) -> None:
        """Log the prompt and the tools. A later message only replaces parts of the prompt."""
        at, is_first = self.state.at, not self.state.prompted
        self.state.prompted = True
        for item in system_prompt.items(message.text, records.INSTRUCTIONS, at) if is_first else ():
            item.seq = self._next()
            out.add(item)
        for tool in message.tools_added or ():
            size, server = len(msgspec.json.encode(tool)), server_of(str(tool.get("name")))
            out.add(Item(self._next(), at, "tools", size, server))
        if message.tools_removed:
            out.add(Item(self._next(), at, "toolchange"))

    def _user(self, message: Message, out: ThreadLog) -> None:
        at, pieces = self.state.at, list(records.classify(message))
        text = message.text or "\n".join(piece for _, piece in pieces)
        for sized in authorship.sizes(text, pieces):
            out.add(Item(self._next(), at, *sized))
        for _ in range(fields.images_in(message.content)):
            out.add(Item(self._next(), at, "image"))
        if skill := records.skill_in(message):
            out.add(Marker(self._next(), at, "skill", skill))

    def _response(self, entry: Entry, message: Message, out: ThreadLog) -> None:
        state = self.state
        state.model = message.model or state.model
        request = self._bill(entry, message.usage, state.model, out)
        visible = 0
        for block in message.blocks:
            visible += len(block.text or "") + len(block.thinking or "")
            if block.type == "toolCall":
                made = block.id, block.tool, block.arguments, out.thread.cwd
                call, size = TOOLS.call(self._next(), state.at, *made)
                out.add(call)
                visible += size
        if request:
            request.visible, state.last = visible, request

    def _result(self, message: Message, out: ThreadLog) -> None:
        at, (text, failed, code) = self.state.at, message.outcome()
        result = Result(self._next(), at, local_id(message.tool_call_id), len(text), failed, code)
        result.images, result.cut = fields.images_in(message.content), "\n[Showing " in text[-500:]
        out.add(git_output.noted(result, text))
        # The model never sees what a script's calls return, but their edits are made.
        for made in message.nested_calls.calls if message.nested_calls else ():
            if TOOLS.kind_of(made.name) == "edit":
                named = made.id, made.name, made.arguments, out.thread.cwd
                out.add(call := TOOLS.call(self._next(), at, *named)[0])
                out.add(Result(self._next(), at, call.id, 0, made.status != "ok"))

    def _summary(self, entry: Entry, out: ThreadLog) -> None:
        state, size = self.state, len(entry.summary or "")
        self._bill(entry, entry.usage, state.model, out, "compaction")
        if entry.type == "compaction":
            if state.last and not (entry.usage or entry.from_hook):  # Older releases log none.
                out.bill(fields.before_compaction(state.last, size))
            out.add(Item(self._next(), state.at, "compaction"))
        out.add(Item(self._next(), state.at, "summary", size))

    def _bill(
        self,
        entry: Entry,
        usage: Usage | None,
        model: str | None,
        out: ThreadLog,
        purpose: Purpose = "",
    ) -> Request | None:
        if usage is None:
            return None
        at, written = self.state.at, usage.cache_write or 0
        key = fingerprint(f"{entry.id or out.thread.native} {at}")  # An id has only eight digits.
        counts = usage.input or 0, usage.cache_read or 0, written
        request = Request(
            *(self._next(), at, key, model or self.state.model, *counts),
            cache_write_1h=min(usage.hourly or 0, written),
            output=usage.output or 0,
            purpose=purpose,
            copied=bool(out.thread.forked_from) and at < out.thread.opened_at,
        )
        out.bill(request)
        out.costs += fields.cost_records(request, usage.cost.total if usage.cost else None)
        return request

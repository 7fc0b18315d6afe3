"""Qwen Code: a JSON line for each message, and one of telemetry for each response and call.

The bill is in the telemetry, which alone has the requests of compactions and subagents.
"""

import os

from msgspec.structs import replace

from agentctx.core.clock import instant
from agentctx.core.events import Item, Marker, Purpose, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint, local_id
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import authorship, fields, git_output
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.sources.qwen.records import (
    RESPONSE,
    TOOL_CALL,
    TOOLS,
    Event,
    FunctionCall,
    Line,
    classify,
)
from agentctx.ingest.sources.tools import exit_code
from agentctx.ingest.transcript import Transcript

_TOO_LARGE = "Tool output was too large", "<persisted-output>"


class State(Position):
    threads: dict[str, Thread] = {}  # By the subagent's id; the main thread has none.
    marks: dict[str, str] = {}
    unanswered: list[Request] = []  # Of the main thread. No message has followed them yet.


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    parser = _Parser(transcript, fields.restore(state, State), log)
    for line in transcript.records(Line):
        parser.feed(line)
    return fields.save(parser.state)


class _Parser(Parser[State]):
    def feed(self, line: Line) -> None:
        state, payload = self.state, line.system_payload
        if line.type not in ("user", "assistant", "tool_result", "system"):
            self.transcript.skip_unknown(line.type)
            return
        state.at = instant(line.timestamp) or state.at or self.transcript.modified_at
        out = self._main(line)
        if line.type == "user":
            self._user(line, out)
        elif line.type == "assistant":
            self._assistant(line, out)
        elif line.type == "tool_result":
            self._results(line, out)
        elif (event := payload.ui_event) and event.name == RESPONSE:
            self._response(line, event, out)
        elif event and event.name == TOOL_CALL and event.subagent:
            self._delegated_call(line, event, self._subagent(event, out))
        elif line.subtype == "chat_compression":
            self._compaction(line, out)
        elif line.subtype == "custom_title":
            rank = 1 if payload.title_source == "auto" else 2
            self.log.title(out.thread.native, state.at, payload.custom_title, rank)

    def _main(self, line: Line) -> ThreadLog:
        threads = self.state.threads
        if "" not in threads:
            name = os.path.basename(self.transcript.path).partition(".")[0]
            native = line.session_id or name.encode(errors="replace").decode()
            source = line.forked_from.session_id if line.forked_from else ""
            threads[""] = Thread(native, self.state.at, line.cwd, forked_from=source)
        return self.log.for_thread(threads[""])

    def _subagent(self, event: Event, main: ThreadLog) -> ThreadLog:
        threads, at, id = self.state.threads, self.state.at, event.subagent
        if id in threads:
            return self.log.for_thread(threads[id])
        session = main.thread.native
        threads[id] = Thread(f"{session}/agent-{id}", at, main.thread.cwd, parent=session)
        out = self.log.for_thread(threads[id])
        out.add(Marker(self._next(), at, "subagent", (event.subagent_name or "")[:80]))
        return out

    def _user(self, line: Line, out: ThreadLog) -> None:
        self._rebill("aside", out)
        pieces = authorship.sizes(line.message.text, classify(line))
        pieces += [("image", 0, "") for part in line.message.parts if part.inline_data]
        for mark in fields.changed_marks(self.state.marks, version=line.version):
            out.add(Marker(self._next(), self.state.at, *mark))
        for piece in pieces:
            out.add(Item(self._next(), self.state.at, *piece))

    def _response(self, line: Line, event: Event, main: ThreadLog) -> None:
        out = self._subagent(event, main) if event.subagent else main
        sent, cached = event.input_token_count or 0, event.cached_content_token_count or 0
        output, thoughts = event.output_token_count or 0, event.thoughts_token_count or 0
        if event.total_token_count == sent + output + thoughts:  # Only Google counts them apart.
            output += thoughts
        key = fingerprint(line.uuid or f"{self.state.at} {sent}")
        usage = max(0, sent - cached), cached, 0, 0, output
        request = Request(self._next(), self.state.at, key, event.model or "", *usage)
        request.branch, request.copied = line.git_branch or "", line.forked_from is not None
        request.visible = len(event.response_text or "")
        if request.branch and line.cwd != out.thread.cwd:
            request.cwd = line.cwd
        out.bill(request)
        if out is main:
            self.state.unanswered.append(request)

    def _assistant(self, line: Line, out: ThreadLog) -> None:
        visible = 0
        for part in line.message.parts:
            visible += len(part.text or "")
            if made := part.function_call:
                call, size = TOOLS.call(
                    self._next(), self.state.at, made.id, *made.unwrapped(), line.cwd
                )
                visible += size
                out.add(call)
        if self.state.unanswered:
            out.bill(replace(self.state.unanswered.pop(), visible=visible))
        self._rebill("aside", out)

    def _rebill(self, purpose: Purpose, out: ThreadLog) -> None:
        """Note that the responses which became no message were not turns."""
        while self.state.unanswered:
            out.bill(replace(self.state.unanswered.pop(), purpose=purpose))

    def _results(self, line: Line, out: ThreadLog) -> None:
        for part in line.message.parts:
            if reply := part.function_response:
                text, failed, code = reply.outcome()
                result = Result(self._next(), self.state.at, local_id(reply.id), len(text))
                result.failed, result.exit_code, result.images = failed, code, len(reply.parts)
                result.cut = text.startswith(_TOO_LARGE)
                out.add(git_output.noted(result, text))

    def _delegated_call(self, line: Line, event: Event, out: ThreadLog) -> None:
        at, id, error = self.state.at, event.call_id or line.uuid, event.error or ""
        made = FunctionCall(id, event.function_name, event.function_args)
        call, _ = TOOLS.call(self._next(), at, id, *made.unwrapped(), line.cwd)
        code = exit_code(error[-300:]) if call.kind == "shell" else None
        result = Result(self._next(), at, call.id, event.content_length or 0, not event.success)
        result.exit_code = code
        out.events += call, git_output.noted(result, error)

    def _compaction(self, line: Line, out: ThreadLog) -> None:
        """Note a summary, and the latest files, which the agent attaches to it."""
        if not self.state.unanswered:
            return  # It has only cleared old results, with no request.
        self._rebill("compaction", out)
        sizes = [len(message.text) for message in line.system_payload.compressed_history]
        at = self.state.at
        out.add(Item(self._next(), at, "compaction"))
        out.add(Item(self._next(), at, "summary", sum(sizes[:1])))
        out.add(Item(self._next(), at, "injected", sum(sizes[1:]), "restored files"))

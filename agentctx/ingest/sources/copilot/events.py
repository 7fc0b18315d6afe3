"""Copilot CLI: one file of events for a session and its subagents. A fork copies them."""

import os
import re
from itertools import zip_longest

from msgspec import Struct

from agentctx.core.clock import instant
from agentctx.core.events import Item, ItemKind, Marker, Purpose, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint, local_id
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import authorship, fields, git_output, system_prompt
from agentctx.ingest.sources.copilot import records
from agentctx.ingest.sources.copilot.records import TOOLS, Context, Data, Event, Usage
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.transcript import Transcript

CHARS_PER_TOKEN = 3.5  # It gives the tools' schemas in tokens, and items are in characters.
MOST_REQUESTS = 20_000  # That one run's totals are divided among.
_SILENT = re.compile(
    r"abort|(assistant|hook|permission|skill|subagent|tool|tool_search)\.(?!usage).*|session\.("
    r"(auto|mode|permission|plan|remote|schedule|task|workspace)\w*|binary_asset|compaction_start"
    r"|context_cleared|error|handoff|info|truncation|usage_checkpoint|warning)"
)
_TOO_LARGE = re.compile(r"Output too large to read at once \((\d{1,6}(?:\.\d{1,3})?) ([KM])B\)")
_NAME = re.compile(r"^name: (['\"]?)([^|>\r\n].*?)\1\r?$", re.M)
_OPENING = 24  # Characters of a prompt, by which a name that only repeats it is known.


class Strand(Struct, array_like=True):
    thread: Thread
    last: Request | None = None  # The latest turn, whose text and calls follow its usage.
    prompted: bool = False  # The system prompt has been logged.
    tools: int = 0  # Tokens of schemas.


class State(Position):
    strands: dict[str, Strand] = {}  # The main one has an empty key.
    cwd: str = ""
    branch: str = ""
    marks: dict[str, str] = {}
    responses: int | None = 0  # Since the last exit. None once a request has had its own record.
    totals: dict[str, list[int]] = {}  # At the last exit, by model.
    opening: int = 0  # A fingerprint of how the first prompt begins.


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    parser = _Parser(transcript, fields.restore(state, State), log)
    for event in transcript.records(Event):
        parser.feed(event)
    parser.read_name()
    return fields.save(parser.state)


class _Parser(Parser[State]):
    def feed(self, event: Event) -> None:
        state, data = self.state, event.data
        state.at = instant(event.timestamp) or state.at or self.transcript.modified_at
        strand = self._strand(event)
        out = self.log.for_thread(strand.thread)
        match event.type:
            case "session.start" | "session.resume" | "session.context_changed":
                place = data.context if isinstance(data.context, Context) else data
                state.cwd, state.branch = place.cwd or state.cwd, place.branch or ""
                strand.thread.cwd = strand.thread.cwd or state.cwd
                self._mark(out, version=data.copilot_version, effort=data.reasoning_effort)
            case "session.model_change":
                self._mark(out, effort=None if event.subagent else data.reasoning_effort)
            case "subagent.started":
                out.add(Marker(self._next(), state.at, "subagent", (data.agent_name or "")[:80]))
            case "system.message":
                self._system(data, strand, out)
            case "system.notification":
                self._add(out, "injected", len(data.text), "system_notification")
            case "user.message":
                self._user(event, out)
            case "skill.invoked":
                self._add(out, "skills", len(data.text), str(data.name)[:80])
                if data.trigger == "user-invoked":
                    out.add(Marker(self._next(), state.at, "skill", str(data.name)[:80]))
            case "session.usage_record":
                self._usage(event, data.usage or Usage(), strand, out)
            case "session.shutdown":
                self._share_out(event, out)
            case "assistant.message":
                state.responses = None if state.responses is None else state.responses + 1
                self._wrote(len(data.text) + len(data.reasoning_text or ""), strand, out)
            case "tool.execution_start":
                call, size = TOOLS.call(self._next(), state.at, *data.called(), state.cwd)
                out.add(call)
                self._wrote(size, strand, out)
            case "tool.execution_complete":
                self._result(data, out)
                if data.tool_usage:
                    self._bill(event.id, data.tool_usage, out, "aside")
            case "session.compaction_complete":
                self._compaction(event, out)
            case kind if not _SILENT.fullmatch(kind):
                self.transcript.skip_unknown(kind)

    def read_name(self) -> None:
        """Log the session's name. Until it has a real one, that repeats the first prompt."""
        text = self.transcript.note(f"{os.path.dirname(self.transcript.path)}/workspace.yaml")
        if (main := self.state.strands.get("")) and (found := _NAME.search(text)):
            name, is_given = found[2].replace("''", "'"), "\nuser_named: true" in text
            if is_given or self.state.opening not in (0, _opening(name.replace(" (fork)", ""))):
                self.log.title(main.thread.native, self.state.at, name, 2 if is_given else 1)

    def _strand(self, event: Event) -> Strand:
        state, id = self.state, event.subagent
        if not state.strands:
            folder, name = os.path.split(self.transcript.path.encode(errors="replace").decode())
            name = os.path.basename(folder) if name == "events.jsonl" else name.partition(".")[0]
            main = Thread(event.data.session_id or name, state.at, metered=False)
            state.strands[""] = Strand(main)
        if id not in state.strands:  # A fork has its own copy of each subagent.
            parent = state.strands[""].thread.native
            state.strands[id] = Strand(Thread(f"{parent}/{id}", state.at, state.cwd, parent))
        return state.strands[id]

    def _add(self, out: ThreadLog, kind: ItemKind, size: int = 0, label: str = "") -> None:
        out.add(Item(self._next(), self.state.at, kind, size, label))

    def _mark(self, out: ThreadLog, **now: str | None) -> None:
        for kind, label in fields.changed_marks(self.state.marks, **now):
            out.add(Marker(self._next(), self.state.at, kind, label))

    def _system(self, data: Data, strand: Strand, out: ThreadLog) -> None:
        """Log the first system prompt. A later one takes its place, and adds nothing."""
        if not strand.prompted:
            strand.prompted = True
            for item in system_prompt.items(data.text, records.INSTRUCTIONS, self.state.at):
                item.seq = self._next()
                out.add(item)

    def _user(self, event: Event, out: ThreadLog) -> None:
        data = event.data
        self.state.opening = self.state.opening or _opening(data.text)
        for sized in authorship.sizes(
            data.transformed_content or data.text, records.classify(event)
        ):
            self._add(out, *sized)
        for attached in data.attachments or ():
            if str(attached.get("mimeType")).startswith("image/"):
                self._add(out, "image")

    def _usage(self, event: Event, usage: Usage, strand: Strand, out: ThreadLog) -> None:
        self.state.responses, kind = None, usage.interaction_type or "agent"
        if not kind.endswith(("agent", "user")):
            if not kind.endswith("compaction"):  # That has its usage in its own event.
                self._bill(event.id, usage, out, "aside")
            return
        if (tools := usage.tool_token_count or 0) != strand.tools:
            if strand.last:
                self._add(out, "toolchange")
            else:
                self._add(out, "tools", round(tools * CHARS_PER_TOKEN))
        strand.last, strand.tools = self._bill(event.id, usage, out), tools

    def _share_out(self, event: Event, out: ThreadLog) -> None:
        """Divide the totals that older releases write at their exit equally among the requests."""
        state, responses = self.state, self.state.responses
        if not responses:
            return
        totals = {model: each.numbers() for model, each in (event.data.model_metrics or {}).items()}
        now, before = (sum(each[0] for each in sums.values()) for sums in (totals, state.totals))
        goes_on = abs(now - before - responses) < abs(now - responses)  # Or a resume began anew.
        for model, numbers in totals.items():
            earlier = state.totals.get(model) if goes_on else None
            count, *sums = (
                max(0, a - b) for a, b in zip_longest(numbers, earlier or (), fillvalue=0)
            )
            sums[0] = max(0, sums[0] - sums[2] - sums[3])  # So that no share of it is negative.
            count = min(max(count, 1), MOST_REQUESTS)
            for n in range(count):
                fresh, output, read, written = (min((each + n) // count, 10**8) for each in sums)
                usage = Usage(model, fresh + read + written, output, read, written)
                self._bill(f"{event.id} {model} {n}", usage, out, "averaged")
        state.responses, state.totals = 0, totals

    def _wrote(self, size: int, strand: Strand, out: ThreadLog) -> None:
        if strand.last:
            strand.last.visible += size
            out.bill(strand.last)

    def _result(self, data: Data, out: ThreadLog) -> None:
        id, (text, failed, code) = local_id(data.tool_call_id or ""), data.outcome()
        result = Result(self._next(), self.state.at, id, len(text), failed, code)
        result.cut = "\n[Output truncated." in text[-300:]
        if found := _TOO_LARGE.match(text):
            whole = round(float(found[1]) * 1024 ** " KM".index(found[2]))
            result.cut, result.omitted = True, max(0, whole - len(text))
        out.add(git_output.noted(result, text))

    def _compaction(self, event: Event, out: ThreadLog) -> None:
        """One that was cancelled was billed, and left the context as it was."""
        data = event.data
        if data.compaction_tokens_used:
            self._bill(event.id, data.compaction_tokens_used, out, "compaction")
        if data.success:
            self._add(out, "compaction", label="manual" if data.trigger == "manual" else "")
            self._add(out, "summary", len(data.summary_content or ""))

    def _bill(self, id: str, usage: Usage, out: ThreadLog, purpose: Purpose = "") -> Request:
        state, main = self.state, self.state.strands[""].thread
        read, written = usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
        counts = max(0, (usage.input_tokens or 0) - read - written), read, written, 0
        key = fingerprint(f"{id or main.native} {state.at}")
        request = Request(
            *(self._next(), state.at, key, usage.model or "", *counts),
            output=usage.output_tokens or 0,
            branch=state.branch,
            purpose=purpose,
            copied=state.at < main.opened_at,
            cwd=state.cwd if state.cwd != main.cwd else "",
        )
        main.metered = True
        out.bill(request)
        return request


def _opening(text: str) -> int:
    return fingerprint(" ".join(text.split())[:_OPENING].encode(errors="replace").decode())

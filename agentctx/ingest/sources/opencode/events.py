"""OpenCode: sessions, messages and parts, in SQLite or, before version 1.2, in JSON files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from agentctx.core.clock import instant
from agentctx.core.events import Item, Marker, Purpose, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import fields, git_output
from agentctx.ingest.sources.opencode.records import (
    TOOLS,
    BuiltIn,
    Counts,
    Message,
    Part,
    Session,
    ToolState,
    files_in,
    parts_of,
)
from agentctx.ingest.sources.opencode.tables import Tables
from agentctx.ingest.transcript import Transcript

BATCH = 5000  # Messages.
REASONING_APART = (1, 3, 16)  # The first release whose output count never includes reasoning.
_UNTITLED = re.compile(r"New session - \d{4}-")


class Mark(Struct, array_like=True):
    """How a session stood when it was last read."""

    updated: int = 0
    rows: int = 0
    new_rows: tuple[int, int] = (0, 0)  # Version 2's: how many, and the place of the last.
    reverted: bool = False  # Rows have been deleted, so its totals no longer match the rest.


class State(Struct, array_like=True):
    marks: dict[str, Mark] = {}
    finished: set[str] = set()  # Of the JSON store: messages that will not change any more.
    titled: set[int] = set()  # Fingerprints of the titles that have been logged.


def parse(transcript: Transcript, state: bytes, log: Log, tools: BuiltIn = TOOLS) -> bytes:
    restored = fields.restore(state, State)
    if transcript.path.endswith(".json"):
        _from_files(transcript, restored, log, tools)
    else:
        _from_database(transcript, restored, log, tools)
    return fields.save(restored)


def _from_database(transcript: Transcript, state: State, log: Log, tools: BuiltIn) -> None:
    db = transcript.database()
    db.execute("BEGIN")  # A session's totals and its rows must be of one moment.
    tables, room = Tables(db, transcript.skipped), BATCH
    transcript.more = False
    for id, updated, rows in tables.changes():
        old, mark = state.marks.get(fields.key_of(id), Mark()), Mark(instant(updated), rows)
        if (old.updated, old.rows) == (mark.updated, mark.rows):
            continue
        if room <= 0:
            transcript.more = True
            break
        session = tables.session(id)
        # Rows change in place. If none is newer, older ones were imported.
        for message, parts in tables.messages(id, old.updated if mark.updated > old.updated else 0):
            _message(session, message, parts, transcript, log, tools)
            room -= 1
        mark.new_rows = tables.new_rows(id)
        mark.reverted = old.reverted or tables.new_rows(id, old.new_rows[1])[0] < old.new_rows[0]
        if not mark.reverted and (title := tables.without_message(id)):
            out = log.for_thread(_thread(session, transcript.modified_at))
            at = out.thread.opened_at
            request = _request(title, 0, title.tokens or Counts(), at * 4096, at, old_rule=False)
            request.purpose = "aside"
            out.bill(request)
        state.marks[fields.key_of(id)] = mark
    _titles(tables.titled(), state, log)
    db.execute("ROLLBACK")


def _from_files(transcript: Transcript, state: State, log: Log, tools: BuiltIn) -> None:
    if (session := transcript.document(Session)) is None:
        return
    storage = transcript.path.rpartition("/session/")[0]
    session.version = session.version or "0"
    session.id = os.path.basename(transcript.path).removesuffix(".json")
    _titles([session], state, log)
    paths = files_in(transcript, f"{storage}/message/{session.id}")
    for path in paths:
        id = os.path.basename(path).removesuffix(".json")
        if id not in state.finished and (message := transcript.document(Message, path)):
            message.id = id
            _message(session, message, parts_of(transcript, storage, id), transcript, log, tools)
            if path not in paths[-2:]:
                state.finished.add(id)


def _titles(sessions: Iterable[Session], state: State, log: Log) -> None:
    before, state.titled = state.titled, set()
    for each in sessions:
        if not (each.parent or _UNTITLED.match(str(each.title))):
            state.titled.add(mark := fingerprint(ascii((each.id, each.title))))
            if mark not in before:
                log.title(each.id, instant(each.time.updated or each.time.created), each.title)


def _thread(session: Session, at: int) -> Thread:
    opened_at = instant(session.time.created) or at
    return Thread(session.id, opened_at, session.directory or "", session.parent or "")


def _message(
    session: Session,
    message: Message,
    parts: list[Part | None],
    transcript: Transcript,
    log: Log,
    tools: BuiltIn,
) -> None:
    """Log a message's events. They are numbered from its time, as it comes again as it grows."""
    opened_at = instant(session.time.created)
    at = instant(message.time.created) or opened_at or transcript.modified_at
    out = log.for_thread(_thread(session, at))
    if at < opened_at:  # A fork copies history under new ids, but with the old times.
        out.add(Item(0, opened_at, "inherited", id=1))
        return
    numbered = [(at * 4096 + 4 * n + 1, part) for n, part in enumerate(parts[:1000]) if part]
    if message.role == "assistant":
        release = tuple(map(int, re.findall(r"\d{1,6}", session.version or "")[:3]))
        # Builds of other channels call themselves 0.0.0-something, whatever their age.
        old_rule = bool(release) and release != (0, 0, 0) and release < REASONING_APART
        _response(message, numbered, at, out, old_rule, tools)
        return
    if session.version:
        out.add(Marker(at * 4096 - 4095, at, "version", session.version[:40]))
    if session.parent and isinstance(kind := message.agent or session.agent, str):
        out.add(Marker(at * 4096 - 4094, at, "subagent", kind[:80]))
    for seq, part in numbered:
        id = fingerprint(f"{message.id} {seq}")
        if part.type == "text":
            size = len(part.text or "")
            label = "synthetic" if part.synthetic else ""
            out.add(Item(seq - 2048, at, "injected" if label else "prompt", size, label, id))
        elif part.type == "file" and (part.mime or "").startswith("image/"):
            out.add(Item(seq - 2048, at, "image", id=id))


def _response(
    message: Message,
    parts: list[tuple[int, Part]],
    at: int,
    out: ThreadLog,
    old_rule: bool,
    tools: BuiltIn,
) -> None:
    steps: list[tuple[int, Counts, float | None]] = []
    visible: defaultdict[int, int] = defaultdict(int)
    start = at * 4096
    for seq, part in parts:
        visible[len(steps)] += len(part.text or "")
        if part.type == "step-finish" and part.tokens:
            steps.append((start, part.tokens, part.cost))
            start = seq
        elif part.state and part.state.status != "pending":
            visible[len(steps)] += _tool(part.tool, part.state, message.id, seq, at, out, tools)
    # The message repeats its steps' usage.
    whole = start, message.tokens or Counts(), message.cost
    for index, (seq, counts, cost) in enumerate(steps or [whole]):
        request = _request(message, index, counts, seq, at, old_rule)
        request.visible = visible[index]
        out.bill(request)
        out.costs += fields.cost_records(request, cost)
    if message.summary is True and steps:
        id = fingerprint(message.id)
        out.add(Item(start + 1, at, "compaction", id=id))
        out.add(Item(start + 2, at, "summary", sum(visible.values()), id=id ^ 1))


def _request(
    message: Message, step: int, counts: Counts, seq: int, at: int, old_rule: bool
) -> Request:
    model, key = message.model or "", fingerprint(f"{message.id} {step}")
    usage = counts.input or 0, counts.cache.read or 0, counts.cache.write or 0
    output, reasoning = counts.output or 0, counts.reasoning or 0
    # Early releases copied the provider's output count, which only at Google lacks the reasoning.
    # A session can be resumed by a later release, so the row's own total is the better witness.
    if counts.total and counts.total - sum(usage) in (output, output + reasoning):
        output = counts.total - sum(usage)
    elif not old_rule or reasoning > output or "gemini" in model:
        output += reasoning
    purpose: Purpose = "compaction" if message.summary is True else ""
    return Request(seq, at, key, model, *usage, 0, output, purpose=purpose)


def _tool(
    name: str, state: ToolState, message: str, seq: int, at: int, out: ThreadLog, tools: BuiltIn
) -> int:
    call, size = tools.call(seq, at, f"{message} {seq}", name, state.input, out.thread.cwd)
    out.add(call)
    if state.status in ("completed", "error"):
        text, failed, code = state.outcome()
        is_cut = state.metadata is not None and state.metadata.truncated is True
        result = Result(seq + 1, at, call.id, len(text), failed, code, cut=is_cut)
        out.add(git_output.noted(result, text))
    return size

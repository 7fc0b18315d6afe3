"""OpenCode: sessions, messages and parts, in SQLite or, before version 1.2, in JSON files."""

import os
import sqlite3
from collections import defaultdict
from typing import Any

from msgspec import Struct, field

from agentctx.core.clock import instant
from agentctx.core.events import Item, Request, Result, Thread, fingerprint
from agentctx.ingest import decoding
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import fields, tools
from agentctx.ingest.sources.fields import ExitCode, Record, Stamp, Tokens
from agentctx.ingest.transcript import Transcript

BATCH = 5000  # Messages.
_BUILT_IN = {"apply_patch", "plan_enter", "plan_exit"}  # Other names with "_" are server_tool.
_CHANGES = """
    SELECT session_id, max(updated), sum(count) FROM (
        SELECT session_id, max(time_updated) updated, count(*) count FROM message GROUP BY 1
        UNION ALL SELECT session_id, max(time_updated), count(*) FROM part GROUP BY 1
    ) GROUP BY 1
"""


class Cache(Record):
    read: Tokens = None
    write: Tokens = None


class Counts(Record):
    input: Tokens = None
    output: Tokens = None
    reasoning: Tokens = None
    cache: Cache = field(default_factory=Cache)


class Time(Record):
    created: Stamp = None


class Session(Record):
    id: str = ""
    parent: str | None = field(default=None, name="parentID")
    directory: str | None = None
    time: Time = field(default_factory=Time)


class Message(Record):
    id: str = ""
    role: str = ""
    model: str | None = field(default=None, name="modelID")
    summary: bool | Record | None = None
    tokens: Counts | None = None
    time: Time = field(default_factory=Time)


class Metadata(Record):
    exit: ExitCode = None


class ToolState(Record):
    status: str = ""
    input: Any = None
    output: str | None = None
    error: str | None = None
    metadata: Metadata | None = None


class Part(Record):
    type: str = ""
    text: str | None = None
    synthetic: bool | None = None
    mime: str | None = None
    tool: str = ""
    state: ToolState | None = None
    tokens: Counts | None = None


class State(Struct, array_like=True):
    marks: dict[str, tuple[int, int]] = {}  # By session: its latest change and its row count.
    finished: set[str] = set()  # Of the JSON store: messages that will not change any more.


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    restored = fields.restore(state, State)
    if transcript.path.endswith(".json"):
        _from_files(transcript, restored, log)
    else:
        _from_database(transcript, restored, log)
    return fields.save(restored)


def _from_database(transcript: Transcript, state: State, log: Log) -> None:
    db = transcript.database()
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    if "session_message" in tables and db.execute("SELECT 1 FROM session_message").fetchone():
        transcript.skipped[fields.unknown("session_message")] += 1
    room = BATCH
    for id, updated, count in db.execute(_CHANGES).fetchall():
        mark = instant(updated), count
        if (old := state.marks.get(id, (0, 0))) == mark:
            continue
        transcript.more = room <= 0
        if transcript.more:
            return
        # Rows change in place. If none is newer, older ones were imported.
        room -= _session_rows(transcript, db, id, old[0] if mark[0] > old[0] else 0, log)
        state.marks[id] = mark
    transcript.more = False


def _session_rows(
    transcript: Transcript, db: sqlite3.Connection, id: str, since: int, log: Log
) -> int:
    row = db.execute("SELECT parent_id, directory, time_created FROM session WHERE id = ?", (id,))
    parent, directory, created = row.fetchone() or (None, None, None)
    session = Session(id, parent, directory, Time(created))
    messages = db.execute(
        "SELECT id, time_created, data FROM message WHERE session_id = ?1 AND (time_updated >= ?2"
        " OR id IN (SELECT message_id FROM part WHERE session_id = ?1 AND time_updated >= ?2))"
        " ORDER BY time_created, id",
        (id, since),
    ).fetchall()
    for message_id, created, data in messages:
        if message := decoding.one(data or "", Message, transcript.skipped):
            message.id, message.time = message_id, Time(created)
            rows = db.execute(
                "SELECT data FROM part WHERE message_id = ? ORDER BY id", (message_id,)
            )
            parts = [decoding.one(data or "", Part, transcript.skipped) for (data,) in rows]
            _message(session, message, parts, transcript, log)
    return len(messages)


def _from_files(transcript: Transcript, state: State, log: Log) -> None:
    if (session := transcript.document(Session)) is None:
        return
    storage = transcript.path.rpartition("/session/")[0]
    session.id = os.path.basename(transcript.path).removesuffix(".json")
    paths = [
        p for p in transcript.listing(f"{storage}/message/{session.id}") if p.endswith(".json")
    ]
    for path in paths:
        id = os.path.basename(path).removesuffix(".json")
        if id not in state.finished and (message := transcript.document(Message, path)):
            message.id = id
            files = transcript.listing(f"{storage}/part/{id}")
            parts = [transcript.document(Part, file) for file in files if file.endswith(".json")]
            _message(session, message, parts, transcript, log)
            if path not in paths[-2:]:
                state.finished.add(id)


def _message(
    session: Session, message: Message, parts: list[Part | None], transcript: Transcript, log: Log
) -> None:
    """A message can be logged again as it grows, so its events are numbered from its time."""
    opened_at = instant(session.time.created)
    at = instant(message.time.created) or opened_at or transcript.modified_at
    thread = Thread(session.id, opened_at or at, session.directory or "", session.parent or "")
    out = log.of(thread)
    if at < opened_at:  # A fork copies history under new ids, but with the old times.
        out.add(Item(0, opened_at, "inherited", id=1))
        return
    numbered = [(at * 4096 + 4 * n + 1, part) for n, part in enumerate(parts[:1000]) if part]
    if message.role == "assistant":
        _response(message, numbered, at, out)
        return
    for seq, part in numbered:
        id = fingerprint(f"{message.id} {seq}")
        if part.type == "text":
            size = len(part.text or "")
            label = "synthetic" if part.synthetic else ""
            out.add(Item(seq - 2048, at, "injected" if label else "prompt", size, label, id))
        elif part.type == "file" and (part.mime or "").startswith("image/"):
            out.add(Item(seq - 2048, at, "image", id=id))


def _response(message: Message, parts: list[tuple[int, Part]], at: int, out: ThreadLog) -> None:
    steps: list[tuple[int, Counts]] = []
    visible: defaultdict[int, int] = defaultdict(int)
    start = at * 4096
    for seq, part in parts:
        visible[len(steps)] += len(part.text or "")
        if part.type == "step-finish" and part.tokens:
            steps.append((start, part.tokens))
            start = seq
        elif part.state and part.state.status != "pending":
            visible[len(steps)] += _tool(part.tool, part.state, message.id, seq, at, out)
    # The message repeats its steps' usage.
    for index, (seq, counts) in enumerate(steps or [(start, message.tokens or Counts())]):
        request = Request(
            *(seq, at, fingerprint(f"{message.id} {index}"), message.model or ""),
            *(counts.input or 0, counts.cache.read or 0, counts.cache.write or 0, 0),
            (counts.output or 0) + (counts.reasoning or 0),
            visible=visible[index],
            purpose="compaction" if message.summary is True else "",
        )
        out.bill(request)
    if message.summary is True and steps:
        id = fingerprint(message.id)
        out.add(Item(start + 1, at, "compaction", id=id))
        out.add(Item(start + 2, at, "summary", sum(visible.values()), id=id ^ 1))


def _tool(name: str, state: ToolState, message: str, seq: int, at: int, out: ThreadLog) -> int:
    if "_" in name and name not in _BUILT_IN:
        name = "mcp__" + name.replace("_", "__", 1)
    call, size = tools.call(seq, at, f"{message} {seq}", name, state.input, out.thread.cwd)
    out.add(call)
    if state.status in ("completed", "error"):
        code = state.metadata.exit if state.metadata else None
        text = state.output or state.error or ""
        out.add(
            Result(seq + 1, at, call.id, len(text), state.status == "error" or bool(code), code)
        )
    return size

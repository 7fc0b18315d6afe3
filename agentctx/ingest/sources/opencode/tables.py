"""OpenCode's database: version 1's tables, version 2's, or both after an upgrade.

An upgrade freezes the old tables and copies their rows into the new ones under the same ids. The
copies have lost detail, so a message that is in both is taken from the old tables.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import field

from agentctx.ingest import decoding
from agentctx.ingest.sources import fields
from agentctx.ingest.sources.fields import Dollars, ExitCode, Record
from agentctx.ingest.sources.opencode.records import (
    Cache,
    Counts,
    Message,
    Messages,
    Metadata,
    Part,
    Session,
    Time,
    ToolState,
)
from agentctx.ingest.unknown_records import reason

_CLASSES = ("input", "output", "reasoning", "cache_read", "cache_write")
_TOTALS = ", ".join(f"tokens_{name}" for name in _CLASSES)
_SUMS = ", ".join(
    f"total(json_extract(data, '$.tokens.{name.replace('_', '.')}'))" for name in _CLASSES
)
_SILENT = {"idle", "agent-switched", "model-switched"}  # Rows that add nothing to the context.


class _Model(Record):
    id: str | None = None


class _Scripted(Record):
    tool: str = ""


class _Metadata(Record, rename="camel"):
    truncated: Any = None
    exit: ExitCode = None
    tool_calls: list[_Scripted] = []


class _Error(Record):
    message: str | None = None


class _ToolState(Record):
    status: str = ""
    input: Any = None
    content: str | list[fields.Part] | None = None
    error: _Error | str | None = None
    metadata: _Metadata = field(default_factory=_Metadata)


class _Block(Record):
    type: str = ""
    text: str | None = None
    name: str = ""
    state: _ToolState | None = None


class _File(Record):
    mime: str | None = None


class _Row(Record):
    text: str | None = None
    files: list[_File] = []
    model: _Model = field(default_factory=_Model)
    content: list[_Block] = []
    status: str = ""
    summary: str | None = None
    tokens: Counts | None = None
    cost: Dollars = None


class Tables:
    def __init__(self, db: sqlite3.Connection, skipped: Counter[str]) -> None:
        self._db, self._skipped = db, skipped
        names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        self._new = {"session_v2", "session_message"} <= names
        # With neither generation, asking for the old one gives the error that names the cause.
        self._old = {"session", "message", "part"} <= names or not self._new
        self._only_new = " AND id NOT IN (SELECT id FROM message)" if self._old else ""

    def changes(self) -> list[tuple[str, int, int]]:
        """Return each session's id, the time of its latest change and its number of rows."""
        sources = [("session_id", "message"), ("session_id", "part")] if self._old else []
        if self._new:
            sources += [("session_id", "session_message"), ("id", "session_v2")]
        each = " UNION ALL ".join(
            f"SELECT {column} AS id, max(time_updated) updated, count(*) n FROM {table} GROUP BY 1"
            for column, table in sources
        )
        return self._db.execute(
            f"SELECT id, max(updated), sum(n) FROM ({each}) GROUP BY 1"
        ).fetchall()

    def session(self, id: str) -> Session:
        row = self._row("session", id) if self._old else {}
        row = row or (self._row("session_v2", id) if self._new else {})
        created = Time(row.get("time_created"))
        described = row.get("parent_id"), row.get("directory"), created, row.get("version")
        return Session(id, *described, agent=row.get("agent"))

    def titled(self) -> Iterator[Session]:
        """Yield every session with its title. Renaming one changes none of its messages."""
        for table, is_there in ("session", self._old), ("session_v2", self._new):
            if is_there:
                rows = self._db.execute(f"SELECT * FROM {table}")
                names = [column[0] for column in rows.description]
                for row in (dict(zip(names, values, strict=True)) for values in rows):
                    time = Time(row.get("time_created"), row.get("time_updated"))
                    yield Session(
                        row["id"], row.get("parent_id"), time=time, title=row.get("title")
                    )

    def messages(self, id: str, since: int = 0) -> Messages:
        """Yield the session's messages that changed since then, oldest first."""
        if self._old:
            yield from self._old_messages(id, since)
        if self._new:
            yield from self._new_messages(id, since)

    def new_rows(self, id: str, up_to: int = 2**62) -> tuple[int, int]:
        """Return how many of version 2's rows the session has up to that place, and the last."""
        if not self._new:
            return 0, 0
        query = "SELECT count(*), max(seq) FROM session_message WHERE session_id = ? AND seq <= ?"
        count, last = self._db.execute(query, (id, up_to)).fetchone()
        return count, last or 0

    def without_message(self, id: str) -> Message | None:
        """Return the usage that version 2 has only in the session's totals: its title request."""
        new = self._row("session_v2", id) if self._new else {}
        old = self._row("session", id) if self._old else {}
        if "tokens_input" not in new or (old and "tokens_input" not in old):
            return None
        # A fork's totals leave out what it inherited, unless it was made before the upgrade.
        start = new["time_created"] if old or new.get("fork_session_id") else 0
        *listed, under_way = self._db.execute(
            f"SELECT {_SUMS}, max(iif(type = 'assistant'"
            " AND json_extract(data, '$.time.completed') IS NULL, seq, NULL)) = max(seq)"
            " FROM session_message WHERE session_id = ? AND time_created >= ? AND json_valid(data)"
            + self._only_new,
            (id, start),
        ).fetchone()
        rest = [
            int(new[column] - old.get(column, 0) - count)
            for column, count in zip(_TOTALS.split(", "), listed, strict=True)
        ]
        if under_way or not any(rest) or not all(0 <= count <= 10**8 for count in rest):
            return None
        counts = Counts(rest[0], rest[1], rest[2], cache=Cache(rest[3], rest[4]))
        created = Time(new["time_created"])
        return Message(f"{id} title", "assistant", self._model(id), tokens=counts, time=created)

    def _row(self, table: str, id: str) -> dict[str, Any]:
        found = self._db.execute(f"SELECT * FROM {table} WHERE id = ?", (id,))
        return dict(
            zip((each[0] for each in found.description), found.fetchone() or (), strict=False)
        )

    def _old_messages(self, id: str, since: int) -> Messages:
        rows = self._db.execute(
            "SELECT id, time_created, data FROM message WHERE session_id = ?1"
            " AND (time_updated >= ?2 OR id IN ("
            " SELECT message_id FROM part WHERE session_id = ?1 AND time_updated >= ?2))"
            " ORDER BY time_created, id",
            (id, since),
        )
        for message_id, created, data in rows:
            if message := decoding.one(data, Message, self._skipped):
                message.id, message.time = message_id, Time(created)
                query = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
                parts = self._db.execute(query, (message_id,))
                yield message, [decoding.one(part, Part, self._skipped) for (part,) in parts]

    def _new_messages(self, id: str, since: int) -> Messages:
        rows = self._db.execute(
            "SELECT id, type, time_created, data FROM session_message WHERE session_id = ?"
            f" AND time_updated >= ?{self._only_new} ORDER BY seq",
            (id, since),
        )
        for message_id, kind, created, data in rows:
            if kind in _SILENT or not (row := decoding.one(data, _Row, self._skipped)):
                continue
            message = Message(message_id, "assistant", row.model.id, None, row.tokens, row.cost)
            message.time = Time(created)
            if kind == "assistant":
                yield message, [_part(block) for block in row.content]
            elif kind == "compaction":
                message.summary, message.model = True, message.model or self._model(id)
                # One that failed was billed, and left the context as it was.
                end = Part("step-finish", tokens=row.tokens or Counts(), cost=row.cost)
                yield message, [Part("text", row.summary), end] if row.status == "completed" else []
            elif kind in ("user", "synthetic", "system"):
                message.role = "user"
                files = (Part("file", mime=file.mime) for file in row.files)
                yield message, [Part("text", row.text, synthetic=kind != "user"), *files]
            else:
                self._skipped[reason(str(kind), str(data).encode())] += 1

    def _model(self, id: str) -> str | None:
        named = self._row("session_v2", id).get("model")
        return (decoding.one(named, _Model, self._skipped) or _Model()).id


def _part(block: _Block) -> Part:
    if not (state := block.state):
        return Part(block.type, block.text)
    name = block.name
    # A script reaches MCP servers as tools.SERVER.TOOL().
    if scripted := [each.tool for each in state.metadata.tool_calls if "." in each.tool]:
        name = "mcp__" + scripted[0].replace(".", "__", 1)
    error = state.error.message if isinstance(state.error, _Error) else state.error
    status = "pending" if state.status == "streaming" else state.status
    output, metadata = (
        fields.text_of(state.content),
        Metadata(state.metadata.exit, state.metadata.truncated),
    )
    return Part("tool", tool=name, state=ToolState(status, state.input, output, error, metadata))

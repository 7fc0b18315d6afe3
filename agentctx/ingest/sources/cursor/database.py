"""Cursor's `state.vscdb`. It also holds login tokens and keys, so only named fields are decoded."""

import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct, field

from agentctx.core.clock import instant
from agentctx.core.events import Item, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint
from agentctx.ingest import decoding
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import fields
from agentctx.ingest.sources.cursor.records import TOOLS
from agentctx.ingest.sources.fields import Record, Stamp, Tokens, decoded
from agentctx.ingest.transcript import Transcript

BATCH = 200  # Conversations.
SMALL = 10_000  # Pages.
_UNDER = "FROM cursorDiskKV WHERE key > ?1 || ':' AND key < ?1 || ';'"


class Model(Record, rename="camel"):
    model_name: str | None = None


class Counts(Record, rename="camel"):
    input_tokens: Tokens = None
    output_tokens: Tokens = None


class Status(Record, rename="camel"):
    status: Any = None


class Tool(Record, rename="camel"):
    name: str | None = None
    status: str | None = None
    raw_args: Any = None
    params: Any = None
    result: Any = None
    additional_data: Status | None = None

    def arguments(self) -> dict[str, Any]:
        return decoded(self.params) | decoded(self.raw_args)

    def outcome(self) -> tuple[bool, int | None]:
        """Return whether the call failed, and its exit code."""
        code = decoded(self.result).get("exitCode")
        code = code if type(code) is int and abs(code) < 2**31 else None
        statuses = self.status, self.additional_data and self.additional_data.status
        return "error" in statuses or bool(code), code


class Bubble(Record, rename="camel"):
    bubble_id: str = ""
    type: int = 0  # 1 is the user's.
    text: str | None = None
    created_at: Stamp = None
    token_count: Counts | None = None
    model_info: Model | None = None
    tool_former_data: Tool | None = None


class Workspace(Record):
    id: str | None = None
    uri: str | dict[str, Any] | None = None
    folder: str | None = None


class Composer(Record, rename="camel"):
    composer_id: str = ""
    name: Any = None
    created_at: Stamp = None
    last_updated_at: Stamp = None
    created_on_branch: str | None = None
    model_config: Model | None = None
    workspace_identifier: Workspace | None = None
    sub_composer_ids: list[str] | None = None
    order: list[Bubble] | None = field(default=None, name="fullConversationHeadersOnly")
    conversation: list[Bubble] | None = None  # Early versions keep the bubbles here.
    all_composers: "list[Composer] | None" = None  # Set in an index of conversations.


class State(Struct, array_like=True):
    marks: dict[str, int] = {}  # By conversation; changes when any of its rows is written.


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    restored = fields.restore(state, State)
    database = Database(transcript)
    marks = database.marks().items()
    changed = [(id, mark) for id, mark in marks if restored.marks.get(fields.key_of(id)) != mark]
    for id, mark in changed[:BATCH]:
        database.log_events(id, log)
        restored.marks[fields.key_of(id)] = mark
    transcript.more = len(changed) > BATCH
    return fields.save(restored)


class Database:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.db = transcript.database()

    def marks(self) -> Counter[str]:
        marks: Counter[str] = Counter()
        if _has_table(self.db, "cursorDiskKV"):
            # Cursor replaces a row to change it, so the row id is enough where reading is slow.
            (pages,) = self.db.execute("PRAGMA page_count").fetchone()
            for kind in ("composerData", "bubbleId"):
                value = "value" if pages < SMALL or kind == "composerData" else "NULL"
                for key, *row in self.db.execute(f"SELECT key, rowid, {value} {_UNDER}", (kind,)):
                    marks[key.split(":")[1]] += zlib.crc32(msgspec.msgpack.encode(row))
        return marks

    def load(self, id: str) -> tuple[Composer, list[Bubble]]:
        """Return a conversation's own record, and its messages in order."""
        skipped = self.transcript.skipped
        found = _values(self.db, "cursorDiskKV", f"composerData:{id}", skipped)
        composer = found[0] if found else Composer()
        bubbles = {b.bubble_id or str(n): b for n, b in enumerate(composer.conversation or ())}
        for key, value in self.db.execute(f"SELECT key, value {_UNDER}", (f"bubbleId:{id}",)):
            if bubble := decoding.one(value, Bubble, skipped):
                bubble.bubble_id = key.rpartition(":")[2]
                bubbles[bubble.bubble_id] = bubble
        order = {header.bubble_id: n for n, header in enumerate(composer.order or ())}
        return composer, sorted(
            bubbles.values(),
            key=lambda bubble: (
                order.get(bubble.bubble_id, len(order)),
                instant(bubble.created_at),
            ),
        )

    def oldest_first(self) -> list[str]:
        """Return the ids of the conversations that have messages. Each new tab has an empty one."""
        keys = self.db.execute(f"SELECT key {_UNDER}", ("bubbleId",))
        times = {key.split(":")[1]: 0 for (key,) in keys}
        for id, composer in self._composers():
            if id in times or composer.conversation:
                times[id] = instant(composer.last_updated_at or composer.created_at)
        return sorted(times, key=times.__getitem__)

    def folder_of(self, id: str, composer: Composer) -> str:
        return self._folder(composer.workspace_identifier) or self._folders.get(id, "")

    def log_events(self, id: str, log: Log) -> None:
        composer, bubbles = self.load(id)
        if not bubbles:
            return
        at = instant(composer.created_at or bubbles[0].created_at) or self.transcript.modified_at
        cwd = self.folder_of(id, composer)
        thread = Thread(id.lower(), at, cwd, self.parents.get(id, ""), metered=False)
        out = log.for_thread(thread, whole=True)
        for index, bubble in enumerate(bubbles):
            at = instant(bubble.created_at) or at
            _bubble(bubble, composer, 4 * index, at, out)
        if not thread.parent:
            log.title(thread.native, at, composer.name)

    @cached_property
    def parents(self) -> dict[str, str]:
        """Return the parent of each subagent's conversation."""
        composers = self._composers("""AND instr(value, '"subComposerIds":[]') = 0""")
        return {child: id.lower() for id, c in composers for child in c.sub_composer_ids or ()}

    def _composers(self, condition: str = "") -> Iterator[tuple[str, Composer]]:
        query = f"SELECT key, value {_UNDER} {condition}"
        for key, value in self.db.execute(query, ("composerData",)):
            if composer := decoding.one(value, Composer, Counter()):
                yield key.partition(":")[2], composer

    @cached_property
    def _folders(self) -> dict[str, str]:
        """Return each conversation's workspace. The index has had three homes."""
        folders: dict[str, str] = {}
        for path in self.transcript.listing(self._workspaces):
            folder = self._folder(Workspace(os.path.basename(path)))
            try:
                db = self.transcript.database(f"{path}/state.vscdb")
                indexes = _values(db, "ItemTable", "composer.composerData", Counter())
                db.close()
            except (OSError, sqlite3.Error):
                continue
            folders |= {c.composer_id: folder for i in indexes for c in i.all_composers or ()}
        indexes = _values(self.db, "ItemTable", "composer.composerHeaders", Counter())
        headers = [header for index in indexes for header in index.all_composers or ()]
        if _has_table(self.db, "composerHeaders"):
            rows = self.db.execute("SELECT * FROM composerHeaders")
            for row in rows:
                named = dict(zip([column[0] for column in rows.description], row, strict=True))
                header = decoding.one(named.get("value"), Composer, Counter()) or Composer()
                header.composer_id = str(named.get("composerId") or header.composer_id)
                workspace = header.workspace_identifier or Workspace(named.get("workspaceId"))
                headers.append(Composer(header.composer_id, workspace_identifier=workspace))
        for header in headers:
            if folder := self._folder(header.workspace_identifier):
                folders[header.composer_id] = folder
        return folders

    @property
    def _workspaces(self) -> str:
        return os.path.normpath(f"{self.transcript.path}/../../workspaceStorage")

    def _folder(self, workspace: Workspace | None) -> str:
        if workspace is None:
            return ""
        if isinstance(workspace.uri, dict):
            return str(workspace.uri.get("fsPath") or workspace.uri.get("path") or "")
        uri = workspace.uri
        if not uri and workspace.id:
            name = os.path.basename(str(workspace.id))
            note = self.transcript.note(f"{self._workspaces}/{name}/workspace.json")
            uri = (decoding.one(note, Workspace, Counter()) or Workspace()).folder
        try:
            return unquote(urlsplit(uri or "").path)
        except ValueError:  # A host with an unmatched bracket.
            return ""


def _bubble(bubble: Bubble, composer: Composer, seq: int, at: int, out: ThreadLog) -> None:
    id, size = f"{out.thread.native} {bubble.bubble_id or seq}", len(bubble.text or "")
    if bubble.type == 1:
        out.add(Item(seq, at, "prompt", size))
    if counts := bubble.token_count:
        names = [m.model_name for m in (bubble.model_info, composer.model_config) if m]
        request = Request(
            *(seq + 1, at, fingerprint(id), next(filter(None, names), "")),
            *(counts.input_tokens or 0, 0, 0, 0, counts.output_tokens or 0),
            branch=composer.created_on_branch or "",
            visible=size,
        )
        out.bill(request)
    if (tool := bubble.tool_former_data) and tool.name:
        call, _ = TOOLS.call(seq + 2, at, id, tool.name, tool.arguments(), out.thread.cwd)
        out.add(call)
        out.add(Result(seq + 3, at, call.id, fields.size_of(tool.result), *tool.outcome()))


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def _values(db: sqlite3.Connection, table: str, key: str, skipped: Counter[str]) -> list[Composer]:
    if not _has_table(db, table):
        return []
    rows = db.execute(f"SELECT value FROM {table} WHERE key = ?", (key,))
    return [found for (value,) in rows if (found := decoding.one(value, Composer, skipped))]

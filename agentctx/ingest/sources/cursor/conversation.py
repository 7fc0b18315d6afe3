"""Cursor: agent transcripts, which hold no tool results, and the IDE's database."""

import os
from collections import Counter
from collections.abc import Iterator

import msgspec

from agentctx.core.clock import instant
from agentctx.core.conversation import Kind
from agentctx.ingest import decoding
from agentctx.ingest.log import Log
from agentctx.ingest.sources.cursor import database, events
from agentctx.ingest.sources.cursor.database import Bubble, Composer, Tool
from agentctx.ingest.sources.cursor.events import Block, Line
from agentctx.ingest.sources.draft import Draft, Piece, peel
from agentctx.ingest.sources.whole_file import Source, decoded

_TAGS: dict[str, Kind] = dict.fromkeys(
    """timestamp user_info attached_files system_reminder system_notification git_status
    open_and_recently_viewed_files additional_data image_files project_layout agent_skills
    agent_transcripts manually_attached_skills cursor_commands external_links""".split(),
    "injected",
)
_TAGS["rules"] = "instructions"
_UNDER = "FROM cursorDiskKV WHERE key > ?1 || ':' AND key < ?1 || ';'"


def recognises(source: Source) -> bool:
    return "cursorDiskKV" in source.tables or any(
        record.get("role") in ("user", "assistant") and isinstance(record.get("message"), dict)
        for record in source.sample
    )


def read(source: Source, draft: Draft) -> None:
    if source.tables:
        _from_database(source, draft)
        return
    draft.id, draft.cwd = source.name.lower(), source.ingested(events.parse, events.State).cwd
    draft.delegated = os.path.basename(os.path.dirname(source.path)) == "subagents"
    for line in source.records(Line):
        content = line.message.content if line.message else None
        draft.turn += line.role == "assistant"
        for block in [Block(text=content)] if isinstance(content, str) else content or ():
            if block.type == "tool_use":
                draft.tool("", block.name, block.input)
            elif line.role == "user":
                draft.extend(_pieces(block.text or ""))
            elif line.role == "assistant" and block.type in ("", "text"):
                draft.add("reply", block.text)


def _pieces(text: str) -> Iterator[Piece]:
    for kind, piece in peel(text, _TAGS):
        before, _, rest = piece.partition("<user_query>")
        query, closed, after = rest.rpartition("</user_query>")
        if kind == "typed" and closed:
            yield "injected", before
            yield "typed", query.removeprefix("\n").removesuffix("\n")
            yield "injected", after
        else:
            yield kind, piece


def _from_database(source: Source, draft: Draft) -> None:
    db, composers, times = source.db, dict[str, Composer](), dict[str, int]()
    for (key,) in db.execute(f"SELECT key {_UNDER}", ("bubbleId",)):
        times[key.split(":")[1]] = 0
    for key, value in db.execute(f"SELECT key, value {_UNDER}", ("composerData",)):
        data = value if isinstance(value, bytes | str) else ""
        if composer := decoding.one(data, _Composer, Counter()):
            composers[id := key.partition(":")[2]] = composer
            if id in times or composer.conversation:  # Every new tab has an empty one.
                times[id] = instant(composer.last_updated_at or composer.created_at)
    children = {child for each in composers.values() for child in each.sub_composer_ids or ()}
    id = source.choose(sorted(times, key=times.__getitem__), children)
    chosen = composers.get(id, Composer())
    draft.id, draft.delegated, draft.cwd = id.lower(), id in children, _folder(source, id)

    bubbles = {b.bubble_id or str(n): b for n, b in enumerate(chosen.conversation or ())}
    for key, value in db.execute(f"SELECT key, value {_UNDER}", (f"bubbleId:{id}",)):
        if bubble := source.decode(value, Bubble):
            bubble.bubble_id = key.rpartition(":")[2]
            bubbles[bubble.bubble_id] = bubble
    order = {header.bubble_id: n for n, header in enumerate(chosen.order or ())}
    responding = False
    for bubble in sorted(
        bubbles.values(), key=lambda b: (order.get(b.bubble_id, len(order)), instant(b.created_at))
    ):
        draft.turn += bubble.type != 1 and not responding
        draft.add("typed" if bubble.type == 1 else "reply", bubble.text)
        responding = bubble.type != 1
        if (tool := bubble.tool_former_data) and tool.name:
            responding = False
            _tool(tool.name, tool, draft)


class _Composer(Composer, rename="camel"):
    last_updated_at: str | float | None = None


def _folder(source: Source, id: str) -> str:
    """Ingestion knows the several places that a conversation's workspace can be named in."""
    log, skipped = Log(), source.transcript.skipped.copy()
    database.Database(source.transcript).conversation(id, log)
    source.transcript.skipped = skipped
    return next((rows.thread.cwd for rows in log.rows()), "")


def _tool(name: str, tool: Tool, draft: Draft) -> None:
    entry = draft.tool("", name, decoded(tool.params) | decoded(tool.raw_args))
    result = decoded(tool.result)
    shown = result.get("output") or result.get("contents") or tool.result or ""
    entry.text = shown if isinstance(shown, str) else msgspec.json.encode(shown).decode()
    statuses = tool.status, tool.additional_data and tool.additional_data.status
    entry.failed = "error" in statuses or bool(result.get("exitCode"))
    if name == "ask_question" and not entry.failed:
        draft.add("approval", entry.text)

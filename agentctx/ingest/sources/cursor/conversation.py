"""Cursor: agent transcripts, which hold no tool results, and the IDE's database."""

import os

import msgspec

from agentctx.core.clock import instant
from agentctx.ingest.sources.cursor import events
from agentctx.ingest.sources.cursor.database import Database, Tool
from agentctx.ingest.sources.cursor.records import Line, classify
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.fields import decoded
from agentctx.ingest.sources.whole_file import Source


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
        draft.turn += line.role == "assistant"
        for block in line.blocks():
            if block.type == "tool_use":
                draft.tool("", block.name, block.input)
            elif line.role == "user":
                draft.extend(classify(block.text or ""))
            elif line.role == "assistant" and block.type in ("", "text"):
                draft.add("reply", block.text)


def _from_database(source: Source, draft: Draft) -> None:
    database = Database(source.transcript)
    id = source.choose(database.oldest_first(), set(database.parents))
    composer, bubbles = database.load(id)
    draft.id, draft.cwd = id.lower(), database.folder_of(id, composer)
    draft.delegated, responding = id in database.parents, False
    draft.at = instant(composer.created_at)
    for bubble in bubbles:
        draft.at = instant(bubble.created_at) or draft.at
        draft.turn += bubble.type != 1 and not responding
        draft.add("typed" if bubble.type == 1 else "reply", bubble.text)
        responding = bubble.type != 1
        if (tool := bubble.tool_former_data) and tool.name:
            responding = False
            _tool(tool.name, tool, draft)


def _tool(name: str, tool: Tool, draft: Draft) -> None:
    entry = draft.tool("", name, tool.arguments())
    result = decoded(tool.result)
    shown = result.get("output") or result.get("contents") or tool.result or ""
    entry.text = shown if isinstance(shown, str) else msgspec.json.encode(shown).decode()
    entry.failed, _ = tool.outcome()
    if name == "ask_question" and not entry.failed:
        draft.add("approval", entry.text)

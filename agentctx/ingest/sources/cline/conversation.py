"""Cline: one JSON document of messages, with blocks in the manner of Anthropic's API."""

from agentctx.core.clock import instant
from agentctx.core.conversation import Entry
from agentctx.ingest.sources.cline import records
from agentctx.ingest.sources.cline.records import Block, Document
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.whole_file import Source


def recognises(source: Source) -> bool:
    return {"sessionId", "agent", "messages"} <= source.document.keys()


def read(source: Source, draft: Draft) -> None:
    document = source.transcript.document(Document) or Document()
    compaction = records.compaction_of(source.transcript)
    draft.id, draft.cwd = document.session_id, records.manifest_of(source.transcript).cwd
    draft.delegated = bool(document.origin.parent_thread_id)
    draft.add("system", document.system_prompt)
    calls: dict[str, list[Entry]] = {}
    for count, message in enumerate(document.sent(), 1):
        draft.at = instant(message.ts) or draft.at
        if message.role == "assistant":
            draft.turn += 1
            draft.add("reply", message.text)
        else:
            draft.extend(records.classify(message))
        for block in message.blocks:
            if block.type == "tool_use":
                calls[block.id] = [draft.tool(*made) for made in block.calls()]
            elif block.type == "tool_result":
                _results(block, calls.get(block.tool_use_id, []), draft)
        if count == compaction.source_message_count:
            draft.add("summary", compaction.summary())


def _results(block: Block, entries: list[Entry], draft: Draft) -> None:
    for entry, outcome in zip(entries, block.outcomes(len(entries)), strict=True):
        entry.text, entry.failed = outcome
        if block.name == "ask_question" and not entry.failed:
            draft.add("approval", entry.text)

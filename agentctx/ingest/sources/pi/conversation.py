"""pi: the entries form a tree, and the conversation is the way from its root to the last."""

from agentctx.core.clock import instant
from agentctx.core.conversation import Entry as Said
from agentctx.ingest.sources import system_prompt
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.pi.records import INSTRUCTIONS, Entry, classify
from agentctx.ingest.sources.whole_file import Source


def recognises(source: Source) -> bool:
    return any(r.get("type") == "session" and {"id", "cwd"} <= r.keys() for r in source.sample[:1])


def read(source: Source, draft: Draft) -> None:
    entries = list(source.records(Entry))
    draft.id, draft.cwd = entries[0].id, entries[0].cwd
    calls: dict[str, Said] = {}
    for entry in _branch(entries[1:]):
        draft.at, message = instant(entry.timestamp) or draft.at, entry.said
        if entry.summary:
            draft.add("summary" if entry.type == "compaction" else "injected", entry.summary)
        elif message.role == "assistant":
            draft.turn += 1
            draft.add("reply", message.text)
            for block in (block for block in message.blocks if block.type == "toolCall"):
                calls[block.id] = draft.tool(block.id, block.tool, block.arguments)
        elif message.role == "toolResult":
            if call := calls.get(message.tool_call_id):
                call.text, call.failed, _ = message.outcome()
        elif message.role == "system":
            draft.extend(system_prompt.pieces(message.text, INSTRUCTIONS))
        else:
            draft.extend(classify(message))


def _branch(entries: list[Entry]) -> list[Entry]:
    """Return the entries without those that the user went back from."""
    places = {entry.id: index for index, entry in enumerate(entries)}
    index, branch = len(entries) - 1, []
    while index >= 0:
        branch.append(entry := entries[index])
        # Where the parent is unknown, as after a damaged line, the entry follows the one before.
        index = min(places.get(entry.parent_id or "-", index), index - 1)
    return branch[::-1]

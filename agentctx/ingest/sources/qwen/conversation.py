"""Qwen Code: a JSON line for each message, in the manner of Google's API."""

from agentctx.core.clock import instant
from agentctx.core.conversation import Entry
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.qwen.records import Line, classify
from agentctx.ingest.sources.whole_file import Source


def recognises(source: Source) -> bool:
    return any(
        "sessionId" in record
        and isinstance(said := record.get("message"), dict)
        and "parts" in said
        for record in source.sample
    )


def read(source: Source, draft: Draft) -> None:
    calls: dict[str, Entry] = {}
    for line in source.records(Line):
        draft.id, draft.cwd = draft.id or line.session_id, draft.cwd or line.cwd
        draft.at, draft.delegated = instant(line.timestamp) or draft.at, line.is_sidechain
        if line.type == "user":
            draft.extend(classify(line))
        elif line.type == "assistant":
            draft.turn += 1
            draft.add("reply", line.message.text)
        elif line.subtype == "chat_compression":
            for summary in line.system_payload.compressed_history[:1]:
                draft.add("summary", summary.text)
        for part in line.message.parts:
            if made := part.function_call:
                calls[made.id] = draft.tool(made.id, *made.unwrapped())
            elif (reply := part.function_response) and (entry := calls.get(reply.id)):
                entry.text, entry.failed, _ = reply.outcome()
                if reply.name == "ask_user_question" and not entry.failed:
                    draft.add("approval", entry.text)

"""Gemini CLI: a log of updates, or one document. A message is written again as it changes."""

import re

from agentctx.core.clock import instant
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.fields import decoded
from agentctx.ingest.sources.gemini import events
from agentctx.ingest.sources.gemini.records import Line, ToolCall, classify, text_of
from agentctx.ingest.sources.whole_file import Source

_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*?)(?:\n\nThe plan is stored.*)?", re.S)


def recognises(source: Source) -> bool:
    return "agent" not in source.document and any(  # That is in Cline's documents.
        ("sessionId" in record and bool({"projectHash", "startTime", "messages"} & record.keys()))
        or (record.get("type") in ("user", "gemini") and {"id", "content"} <= record.keys())
        for record in source.sample
    )


def read(source: Source, draft: Draft) -> None:
    document = source.transcript.document(Line) if source.document else None
    messages: dict[str, Line] = {}
    for line in [document] if document else source.records(Line):
        draft.id = draft.id or line.session_id or ""
        draft.cwd = draft.cwd or "".join((line.directories or [])[:1])
        draft.delegated |= line.kind == "subagent"
        if line.type:
            messages[line.id or str(len(messages))] = line
        if history := (line.update or line).messages:
            # A history that is set anew can repeat messages under other ids.
            known = {(each.type, text_of(each.content)) for each in messages.values()}
            for each in history:
                if each.tool_calls or (each.type, text_of(each.content)) not in known:
                    messages.setdefault(each.id or str(len(messages)), each)
    thread = source.ingested(events.parse, events.State).thread
    draft.cwd = (thread and thread.cwd) or draft.cwd
    calls: set[str] = set()
    for message in messages.values():
        draft.at = instant(message.timestamp) or draft.at
        if message.type == "user":
            draft.extend(classify(message))
        elif message.type == "gemini":
            draft.turn += 1
            draft.add("reply", text_of(message.content))
            for call in message.tool_calls or ():
                if not call.id or repr(call) not in calls:
                    calls.add(repr(call))
                    _tool(call, draft)


def _tool(call: ToolCall, draft: Draft) -> None:
    entry = draft.tool(call.id, call.tool, call.args)
    entry.text, entry.failed, _ = call.outcome()
    if call.tool == "ask_user":
        for answer in decoded(decoded(entry.text).get("answers")).values():
            draft.add("approval", str(answer))
    elif call.tool == "exit_plan_mode":
        if found := _FEEDBACK.fullmatch(entry.text):
            draft.feedback(found[1])
        elif entry.text.startswith("Plan approved"):
            draft.add("approval", entry.text)

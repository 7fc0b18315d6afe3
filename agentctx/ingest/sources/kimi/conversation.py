"""Kimi Code: a JSON line for each message, and for each part of a response."""

from agentctx.core.clock import instant
from agentctx.core.conversation import Entry
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.kimi.records import MAIN, Line, Message, Step, classify, session_of
from agentctx.ingest.sources.whole_file import Source


def recognises(source: Source) -> bool:
    return any(str(record.get("type")).startswith("context.append_") for record in source.sample)


def read(source: Source, draft: Draft) -> None:
    id, session = session_of(source.transcript)
    draft.id, draft.cwd = id if session.cwd else "", session.cwd
    calls: dict[str, Entry] = {}
    for line in source.records(Line):
        draft.at = instant(line.time) or draft.at
        draft.delegated = line.agent_id not in (None, MAIN)
        if line.environment_disclosure:
            draft.cwd = draft.cwd or line.environment_disclosure.cwd
        if line.type == "profile.bind" and not draft.turn:
            draft.add("system", line.system_prompt)
        elif line.type == "context.append_message" and isinstance(line.message, Message):
            draft.extend(classify(line.message) if line.message.role == "user" else ())
        elif line.type == "context.apply_compaction" and isinstance(line.summary, str):
            draft.add("summary", line.summary)
        elif line.event:
            _step(line.event, calls, draft)


def _step(step: Step, calls: dict[str, Entry], draft: Draft) -> None:
    if step.type == "step.begin":
        draft.turn += 1
    elif step.part:
        draft.add("reply", step.part.text)
    elif step.type == "tool.call":
        calls[step.tool_call_id] = draft.tool(step.tool_call_id, step.name, step.args)
    elif step.result and (entry := calls.get(step.tool_call_id)) and entry.call:
        entry.text, entry.failed = step.result.text, step.result.is_error
        if entry.call.tool == "AskUserQuestion" and not entry.failed:
            draft.add("approval", entry.text)

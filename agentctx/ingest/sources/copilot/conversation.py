"""Copilot CLI: the events of the main thread, without those of its subagents."""

from agentctx.core.clock import instant
from agentctx.core.conversation import Entry
from agentctx.ingest.sources import system_prompt
from agentctx.ingest.sources.copilot.records import INSTRUCTIONS, Context, Event, classify
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.whole_file import Source


def recognises(source: Source) -> bool:
    kinds = "session.start", "user.message"
    return any(record.get("type") in kinds and "data" in record for record in source.sample)


def read(source: Source, draft: Draft) -> None:
    calls: dict[str | None, Entry] = {}
    system = ""
    for event in (event for event in source.records(Event) if not event.subagent):
        draft.at, data = instant(event.timestamp) or draft.at, event.data
        match event.type:
            case "session.start":
                draft.id = data.session_id or ""
                draft.cwd = (isinstance(data.context, Context) and data.context.cwd) or ""
            case "system.message" if not system:
                draft.extend(system_prompt.pieces(system := data.text, INSTRUCTIONS))
            case "system.notification" | "skill.invoked":
                draft.add("injected", data.text)
            case "user.message":
                draft.extend(classify(event))
            case "assistant.message":
                draft.turn += 1
                draft.add("reply", data.text)
            case "tool.execution_start":
                calls[data.tool_call_id] = draft.tool(*data.called())
            case "tool.execution_complete" if entry := calls.get(data.tool_call_id):
                entry.text, entry.failed, _ = data.outcome()
                if entry.call and entry.call.tool == "ask_user" and not entry.failed:
                    draft.add("approval", entry.text)
            case "session.compaction_complete" if data.success:
                draft.add("summary", data.summary_content)

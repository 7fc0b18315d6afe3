"""The ledger's causes, and the cause of each thing that enters a context."""

from agentctx.audit import subjects
from agentctx.audit.subjects import key, subject
from agentctx.core.events import Call, Item
from agentctx.store.timelines import Timeline

LABELS = {
    "startup": "Startup",
    "user_prompts": "User prompts",
    "model_output": "Model output",
    "file_reads": "File reads",
    "searches": "Searches",
    "shell_output": "Shell output",
    "mcp_results": "MCP results",
    "other_tools": "Other tools",
    "injected_context": "Injected context",
    "images": "Images",
    "subagents": "Subagents",
    "compaction": "Compaction",
    "cache_rebuilds": "Cache rebuilds",
    "unattributed": "Unattributed",
}
UNSEEN_STARTUP = key("startup", "system prompt and tools, not itemised")
INHERITED = key("startup", "history inherited from another session")
KEPT = key("compaction", "kept or reloaded")
UNEXPLAINED = key("unattributed", "growth that the transcript does not show")
PURPOSES = {  # Of requests that are no turns.
    "compaction": key("compaction", "summarising"),
    "aside": key("subagents", "side calls"),
    "averaged": key("unattributed", "usage that is recorded only as a run's total"),
}
_GROUPS = {
    "system": "system prompt",
    "tools": "tool schemas",
    "skills": "skills",
    "instructions": "instruction files",
    "injected": "reminders and hooks",
}


def item_cause(item: Item, at_start: bool, timeline: Timeline, project: str) -> str:
    if item.kind == "prompt":
        return "user_prompts"
    if item.kind == "image":
        return key("images", "pasted")
    if item.kind == "summary":
        return key("compaction", "summaries")
    if item.label == "subagent_message":
        return key("subagents", "reports to the parent")
    group = key("startup" if at_start else "injected_context", _GROUPS[item.kind])
    if item.kind == "tools":
        return key(group, subject("server", item.label) if item.label else "built-in")
    if item.kind == "instructions":
        return key(group, subjects.file(item.label, timeline, project))
    return key(group, subject("name", item.label)) if item.label else group


def result_causes(call: Call | None, timeline: Timeline, project: str) -> list[str]:
    """Return the causes of a call's result: several, where one command printed several files."""
    if call is None:
        return [key("other_tools", "results without a call")]
    tool = subjects.tool(call)
    command = subject("command", timeline.names[call.id]) if call.id in timeline.names else tool
    if call.kind == "read":
        paths = dict.fromkeys(target.path for target in call.targets)
        files = [subjects.file(path, timeline, project) for path in paths]
        return [key("file_reads", each) for each in files or [command]]
    if call.kind == "search":
        return [key("searches", command)]
    if call.kind in ("shell", "poll"):
        return [key("shell_output", command)]
    if call.kind == "mcp":
        name = subject("name", call.tool.rpartition("__")[2])
        return [key("mcp_results", subject("server", call.server), name)]
    if call.kind == "agent":
        return [key("subagents", "reports to the parent")]
    return [key("other_tools", tool)]


def output_cause(calls: list[Call], timeline: Timeline, project: str) -> str:
    """Return the cause of a response, after the largest thing that it is likely to hold."""
    for call in calls:
        if call.kind == "edit":
            return key("model_output", "edits", subjects.call_subject(call, timeline, project))
    return key("model_output", "tool calls" if calls else "replies")


def in_subagent(cause: str) -> str:
    """Return the cause as a part of the subagents' line. Rebuilds and the unexplained stay out."""
    top, separator, rest = cause.partition(subjects.SEPARATOR)
    if top in ("cache_rebuilds", "unattributed"):
        return cause
    return key("subagents", LABELS[top].lower().replace("mcp", "MCP")) + separator + rest

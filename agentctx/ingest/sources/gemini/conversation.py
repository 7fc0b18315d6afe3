"""Gemini CLI: a log of updates, or one document. A message is written again as it changes."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from agentctx.core.conversation import Kind
from agentctx.ingest.sources import tools
from agentctx.ingest.sources.draft import Draft, Piece, peel
from agentctx.ingest.sources.fields import Record
from agentctx.ingest.sources.gemini import events
from agentctx.ingest.sources.gemini.events import ToolCall
from agentctx.ingest.sources.whole_file import Source, decoded

_TAGS: dict[str, Kind] = {"session_context": "injected", "hook_context": "injected"}
_ADDED = (
    "This is the Gemini CLI. We are setting up",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor",
    "System: Please continue.",
    "System: Potential loop detected.",
)
_LOADED = re.compile(r"(<loaded_context>.*</loaded_context>)", re.S)
# The model writes the summary, and can put its notes first.
_SNAPSHOT = re.compile(r"(?:^|>)[^\S\n]*<state_snapshot>.*</state_snapshot>", re.S | re.M)
_REFERENCED = re.compile(r"\n?--- Content from referenced files ---")
_SHELL = re.compile(r"I ran the following shell command:\n```sh\n(.*?)\n```\n\n(This prod.*)", re.S)
_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*?)(?:\n\nThe plan is stored.*)?", re.S)
_SERVER = re.compile(r"\((.+) MCP Server\)")


class Line(Record, rename="camel"):
    session_id: str | None = None
    kind: str | None = None
    directories: list[str] | None = None
    messages: "list[Line] | None" = None
    id: str | None = None
    type: str = ""
    content: Any = None
    display_content: Any = None  # What was typed, where that was expanded for the model.
    tool_calls: list[ToolCall] | None = None
    update: "Line | None" = msgspec.field(default=None, name="$set")


def recognises(source: Source) -> bool:
    return any(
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
            known = {(each.type, _text(each.content)) for each in messages.values()}
            for each in history:
                if each.tool_calls or (each.type, _text(each.content)) not in known:
                    messages.setdefault(each.id or str(len(messages)), each)
    thread = source.ingested(events.parse, events.State).thread
    draft.cwd = (thread and thread.cwd) or draft.cwd
    calls: set[str] = set()
    for message in messages.values():
        if message.type == "user":
            draft.extend(_user(message))
        elif message.type == "gemini":
            draft.turn += 1
            draft.add("reply", _text(message.content))
            for call in message.tool_calls or ():
                if not call.id or repr(call) not in calls:
                    calls.add(repr(call))
                    _tool(call, draft)


def _user(message: Line) -> Iterator[Piece]:
    text, shown = _text(message.content), _text(message.display_content)
    parts = message.content if isinstance(message.content, list) else ()
    if any("functionResponse" in decoded(part) for part in parts):
        yield "injected", text  # Results are taken from the response that called for them.
    elif shown and shown != text:
        yield from (("typed", shown), ("injected", text.removeprefix(shown)))
    elif _SNAPSHOT.search(text):
        yield "summary", text
    elif text.startswith(_ADDED):
        yield "injected", text
    elif found := _SHELL.match(text):
        yield from (("typed", f"!{found[1]}"), ("injected", found[2]))
    else:
        own, *files = _REFERENCED.split(text, maxsplit=1)
        for kind, piece in peel(own, _TAGS):
            for index, part in enumerate([piece] if kind == "typed" else _LOADED.split(piece)):
                yield "instructions" if index % 2 else kind, part
        yield "injected", "".join(files)


def _tool(call: ToolCall, draft: Draft) -> None:
    server = _SERVER.search(call.display_name or "")
    entry = draft.tool(
        call.id, f"mcp__{server[1]}__{call.name}" if server else call.name, call.args
    )
    entry.text = _text(call.result)
    for part in call.result if isinstance(call.result, list) else ():
        response = decoded(decoded(part).get("functionResponse")).get("response")
        entry.text += _text(list(response.values()) if isinstance(response, dict) else response)
    ran = entry.call is not None and entry.call.kind == "shell"
    entry.failed = call.status == "error" or bool(ran and tools.exit_code(entry.text[-300:]))
    if entry.call and entry.call.tool == "ask_user":
        for answer in decoded(decoded(entry.text).get("answers")).values():
            draft.add("approval", str(answer))
    elif entry.call and entry.call.tool == "exit_plan_mode":
        if found := _FEEDBACK.fullmatch(entry.text):
            draft.feedback(found[1])
        elif entry.text.startswith("Plan approved"):
            draft.add("approval", entry.text)


def _text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = [
        part.get("text") if isinstance(part, dict) and not part.get("thought") else part
        for part in parts
    ]
    return "".join(text for text in texts if isinstance(text, str))

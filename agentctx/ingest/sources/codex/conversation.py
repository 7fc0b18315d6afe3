"""Codex: response items hold what the model saw, and events say which of it a person sent."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from agentctx.core.clock import instant
from agentctx.core.conversation import Entry
from agentctx.core.events import Call
from agentctx.ingest.sources.authorship import inside
from agentctx.ingest.sources.codex import prompts, records
from agentctx.ingest.sources.codex.calls import Calls
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.fields import Part, decoded, text_of
from agentctx.ingest.sources.whole_file import Source

_RECORDS = ("session_meta", "response_item", "event_msg", "turn_context")


class Action(records.Action):
    content: Any = None


class Base(records.HistoryBase):
    end_ordinal_exclusive: int = 0


class Payload(records.Payload):
    history_base: Base | None = None
    item: Action | None = None
    phase: str | None = None
    kind: Any = None
    instructions: Any = None


class Line(Payload):
    """The first versions wrote payloads bare."""

    ordinal: int | None = None
    payload: Payload | None = None


def recognises(source: Source) -> bool:
    return any(
        (record.get("type") in _RECORDS and isinstance(record.get("payload"), dict))
        or record.get("record_type") == "state"
        or (record.get("type") == "message" and {"role", "content"} <= record.keys())
        for record in source.sample
    )


def read(source: Source, draft: Draft) -> None:
    reader, first, seen = _Reader(draft), 0, set[tuple[object, ...]]()
    for line in _history(source, {source.path}):
        payload, draft.at = line.payload or line, instant(line.timestamp) or draft.at
        if line.timestamp and line.payload:
            key = line.timestamp, line.ordinal, hash(msgspec.json.encode(payload))
            if key in seen and (line.ordinal is not None or payload.type != "message"):
                continue
            seen.add(key)
        if line.type == "session_meta" or (not line.type and line.id):
            if not draft.id:  # Later ones are ancestors'.
                first = payload.subagent_history_start_ordinal or 0
                reader.open(payload)
        elif line.type == "turn_context":
            reader.cwd = payload.cwd or reader.cwd
            draft.cwd = draft.cwd or reader.cwd
        elif (line.ordinal or 0) >= first:
            reader.feed(line.type if line.payload else "response_item", payload)
    for entry in reader.doubtful if reader.has_events else ():
        entry.kind, entry.delegated = "injected", False


def _history(source: Source, visited: set[str]) -> Iterator[Line]:
    """Yield the lines, with a fork's start from its parent's file if that is at hand."""
    home = Path(source.path).parents
    root = next((p.parent for p in home if p.name in ("sessions", "archived_sessions")), None)
    for line in source.records(Line):
        yield line
        if root and line.payload and (base := line.payload.history_base) and base.thread_id:
            paths = map(str, root.glob("*sessions/**/rollout-*"))
            path = next((p for p in paths if f"{base.thread_id}.jsonl" in p), source.path)
            if path not in visited:
                visited.add(path)
                lines = _history(source.other(path), visited)
                yield from (old for old in lines if (old.ordinal or 0) < base.end_ordinal_exclusive)


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.cwd, self.system = draft, "", ""
        self.calls = Calls()
        self.entries: dict[int, Entry] = {}  # By call.
        self.responding = self.has_events = False
        # A prompt is written as an item and as an event, in either order. These await the other.
        self.items: list[Entry] = []
        self.events: list[Entry] = []
        self.doubtful: list[Entry] = []  # Shaped like Codex's own, and no event says otherwise.

    def open(self, meta: Payload) -> None:
        draft, base = self.draft, meta.base_instructions
        draft.id, draft.cwd, self.cwd = meta.id or "", meta.cwd or "", meta.cwd or ""
        spawned = isinstance(meta.source, dict) and "subagent" in meta.source
        draft.delegated = spawned or bool(meta.parent_thread_id)
        self.system = draft.add("system", base.text if isinstance(base, Part) else base).text

    def feed(self, kind: str, payload: Payload) -> None:
        if kind == "response_item":
            self._item(payload)
        elif kind == "compacted":
            self.responding = False
            summary = payload.message if isinstance(payload.message, str) else ""
            last = self.draft.entries[-1:]
            if last and last[0].kind == "reply" and summary.endswith(last[0].text):
                last[0].text = ""  # The summary was first written as a reply.
            self.draft.add("summary", summary)
        elif payload.type == "task_started":
            self.responding = False
        elif payload.type == "user_message" and payload.kind in (None, "plain"):
            self._sent([payload.message])
        elif payload.type == "item_completed" and (item := payload.item):
            if item.type == "UserMessage" and isinstance(item.content, list):
                self._sent([decoded(part).get("text") for part in item.content])
            elif call := self.calls.acted(len(self.draft.entries), 0, item, self.cwd):
                args = {"command": item.command} if item.command else item.arguments
                self.entries[call.id] = self.draft.called(call, args)

    def _item(self, item: Payload) -> None:
        draft, kind = self.draft, item.type
        if kind.endswith("_output"):
            self.responding = False
            self._output(item)
        elif kind == "reasoning" or kind.endswith("_call") or item.role == "assistant":
            draft.turn += not self.responding
            self.responding, self.items, self.events = True, [], []
            if kind == "message":
                draft.add("reply", text_of(item.content), item.phase or "")
            elif kind != "reasoning":
                self._call(item)
        elif kind == "agent_message":
            draft.add("injected", text_of(item.content))
        elif kind == "message":
            self.responding = False
            for part in item.parts():
                if item.role == "user":
                    self._user(part.text or "")
                elif part.text != self.system:
                    draft.add("system" if item.role == "system" else "developer", part.text)

    def _call(self, item: Payload) -> None:
        self.calls.begin(len(self.draft.entries), 0, item, self.cwd)
        call = self.calls.waiting.get(item.call_id or "") or [*self.calls.waiting.values()][-1]
        args = decoded(item.arguments) or item.arguments or item.input or item.action
        self.entries[call.id] = self.draft.called(call, args)

    def _output(self, item: Payload) -> None:
        call = self.calls.waiting.get(item.call_id or "")
        entry = self.entries[call.id] if call else self.draft.tool(item.call_id or "", "", None)
        entry.text = item.output_text()
        for result in self.calls.end(0, 0, item):
            if not isinstance(result, Call) and (done := self.entries.get(result.id)):
                # A script's actions follow it. The model saw only what the script printed.
                done.failed = result.failed
                entry.failed |= result.failed
        if call and call.tool.startswith("request_user_input"):
            for answer in decoded(decoded(entry.text).get("answers")).values():
                given = decoded(answer).get("answers")
                if isinstance(given, list):
                    self.draft.add("approval", "\n".join(map(str, given)))

    def _user(self, text: str) -> None:
        if not self.draft.cwd and text.startswith("<environment_context>"):
            self.cwd = self.draft.cwd = inside("cwd", text)
        for kind, piece in prompts.classify(text):
            if any(piece.strip() in event.text for event in self.events):
                continue
            self.items.append(entry := self.draft.add(kind, piece))
            if kind == "typed" and prompts.ELEMENT.fullmatch(piece):
                self.doubtful.append(entry)

    def _sent(self, texts: list[Any]) -> None:
        """Put an event's text in place of its item's, which may have been split or misjudged."""
        self.has_events = True
        pieces = [p for text in texts if isinstance(text, str) for p in prompts.classify(text)]
        if any(kind == "typed" for kind, _ in pieces):
            rest = "\n".join(text for _, text in pieces)
            for item in self.items:
                if item.text.strip() and item.text.strip() in rest:
                    rest, item.text = rest.replace(item.text.strip(), "", 1), ""
            entries = self.draft.extend(pieces)
            self.events, self.items = entries if rest.strip() else [], []

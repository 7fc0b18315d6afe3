"""Codex: one rollout for each thread, with usage in its own records or as running counters."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from agentctx.core.clock import FOREVER, instant
from agentctx.core.conversation import Kind
from agentctx.core.events import Item, ItemKind, Marker, Request, Thread
from agentctx.core.fingerprints import fingerprint
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import authorship, fields, tools
from agentctx.ingest.sources.codex import limits, lineage, paths, prompts
from agentctx.ingest.sources.codex.calls import Calls
from agentctx.ingest.sources.codex.lineage import Copy
from agentctx.ingest.sources.codex.records import (
    BOOKKEEPING,
    Cumulative,
    Info,
    Line,
    Metadata,
    Naming,
    Outline,
    Payload,
    Usage,
)
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.transcript import Transcript

_HANDLED = {"session_meta", "turn_context", "response_item", "event_msg", "compacted"}
_HANDLED |= {"token_usage_record"}
# Other events repeat the response items for the screen.
_EVENTS = {"item_completed", "task_started", "thread_settings_applied", "thread_name_updated"}
_TAG = re.compile(r"<([a-z]+(?:[_ ][a-z]+)+|skill|image)[ >]")
_SERVER = re.compile(r"^- mcp__([\w-]+?)_*:.*", re.M)
_SKILL = re.compile(r"<skill>\s*<name>([^<\n]{1,80})</name>")  # One that the user named with $.
_SKILLS = "skills_instructions", "skill"
_encode = msgspec.json.Encoder().encode


class State(Position):
    thread: Thread | None = None
    cwd: str = ""
    branch: str = ""
    model: str = ""
    tier: str = ""
    system: int = 0  # The size of the base instructions.
    copy: Copy | None = None  # Only in a thread with ancestors.
    inherits: bool = False  # Records of a marked copy have been left out.
    itemised: bool = False  # Usage comes in records of its own, so the counters only repeat it.
    total: Cumulative | None = None
    usage: Usage | None = None  # Of the last request,
    last: Request | None = None  # which is this one,
    last_total: Cumulative | None = None  # and left these running totals.
    may_summarise: bool = False  # Nothing has shown yet that it was an ordinary turn.
    searches: int = 0  # In the response that has not been billed yet. Usage does not count them.
    by_counters: bool = False  # Where its usage came from.
    opening: int = 0  # Where the response began that has not been billed yet.
    visible: int = 0
    billed_ahead: bool = False  # Early versions write the counters before the response.
    calls: Calls = msgspec.field(default_factory=Calls)
    marks: dict[str, str] = {}


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    if transcript.path.endswith(paths.NAMES):
        for named in transcript.records(Naming):
            log.title(named.id, instant(named.updated_at), named.thread_name)
        return b""
    parser = _Parser(transcript, fields.restore(state, State), log)
    parser.feed(transcript.records(Line[Outline] if log.skim else Line[Payload]))
    return fields.save(parser.state)


class _Parser(Parser[State]):
    def feed(self, lines: Iterable[Line[Any]]) -> None:
        """Log the lines' events. For speed, the many lines that say nothing leave first."""
        state, out, stamp = self.state, None, None
        for line in lines:
            kind, payload = line.type, line.payload
            if payload is None or kind not in _HANDLED:
                if kind not in BOOKKEEPING:
                    self.transcript.skip_unknown(kind)
                continue
            if (
                kind == "event_msg"
                and payload.type not in _EVENTS
                and (payload.type != "token_count" or self._is_idle(payload))
            ):
                continue
            if line.timestamp != stamp or out is None:  # Records are written several at a time.
                stamp = line.timestamp
                state.at = instant(stamp) or state.at or self.transcript.modified_at
            if out is None:
                meta = payload if kind == "session_meta" else None  # Later ones are ancestors'.
                out = self.log.for_thread(state.thread or self._open(meta))
            if state.copy and not state.copy.over:
                state.copy.note(state.at, line.ordinal, payload.turn_id)
                if kind in ("response_item", "compacted") and state.copy.is_marked():
                    if not state.inherits:
                        state.inherits = True
                        self._add(out, "inherited", 0)
                    continue
            if kind == "response_item":
                self._item(payload, out, line.metadata)
            elif kind == "event_msg":
                self._event(payload, out)
            elif kind == "session_meta":
                self._ancestor(payload, out.thread)
            elif kind == "turn_context":
                state.model = payload.model or state.model
                state.tier = payload.service_tier or state.tier
                state.cwd = payload.cwd or state.cwd
                out.thread.cwd = out.thread.cwd or state.cwd
                self._mark(out, effort=payload.effort)
            elif kind == "token_usage_record":
                self._usage_record(payload, out)
            elif kind == "compacted":
                self._compacted(payload, out)

    def _is_idle(self, event: Outline) -> bool:
        """Return whether a token count says nothing new. Counters are repeated at will."""
        return self._repeats_counters(event) and not limits.has_readings(event)

    def _repeats_counters(self, event: Outline) -> bool:
        total = event.info and event.info.total_token_usage
        return event.info is None or (total is not None and total == self.state.total)

    def _open(self, meta: Outline | None) -> Thread:
        state, meta = self.state, meta or Outline()
        name = os.path.basename(self.transcript.path).partition(".")[0][-36:]
        state.cwd = meta.cwd or ""
        state.branch = (meta.git and meta.git.branch) or ""
        state.itemised = meta.history_base is not None
        name = name.encode(errors="replace").decode()
        state.thread = thread = lineage.thread_of(meta, name, state.at)
        first_ordinal = meta.subagent_history_start_ordinal or 0
        if thread.forked_from or thread.parent or first_ordinal:
            state.copy = Copy(thread.opened_at, first_ordinal, over=state.itemised)
        kind = lineage.kind_of(meta)
        command = kind if kind == "review" else None
        self._mark(
            self.log.for_thread(thread), version=meta.cli_version, subagent=kind, command=command
        )
        base = meta.base_instructions
        state.system = len(base if isinstance(base, str) else (base and base.text) or "")
        if state.system:
            self._add(self.log.for_thread(thread), "system", state.system)
        if state.itemised:
            self._add(self.log.for_thread(thread), "inherited", 0)
        return thread

    def _ancestor(self, meta: Outline, own: Thread) -> None:
        """Note an ancestor that a copy describes, as the ancestor's own file may be gone."""
        if meta.id and meta.id != own.native:
            own.forked_from = own.forked_from or meta.id
            self.state.copy = self.state.copy or Copy(own.opened_at)
            self.log.ancestors.append(lineage.thread_of(meta, meta.id, FOREVER))

    def _is_hidden(self) -> bool:
        """Return whether to leave the record out. A marked copy may lack the usage to tell by."""
        return self.state.copy is not None and self.state.copy.is_marked()

    def _add(
        self, out: ThreadLog, kind: ItemKind, size: int, label: str = "", text: str = ""
    ) -> None:
        listed = fields.skills_in(text.partition("### How to use")[0]) if text else None
        out.add(Item(self._next(), self.state.at, kind, size, label, listed=listed))

    def _mark(self, out: ThreadLog, **now: object) -> None:
        for mark in fields.changed_marks(self.state.marks, **now):
            out.add(Marker(self._next(), self.state.at, *mark))

    def _event(self, payload: Outline, out: ThreadLog) -> None:
        state = self.state
        if payload.type == "token_count":
            if payload.info and not self._repeats_counters(payload):
                self._counters(payload.info, out)
            # A fork's copies of old readings bear the time of the fork.
            if not (state.copy and (state.copy.is_evident(state.at) or state.copy.is_marked())):
                for reading in limits.in_event(payload, state.at):
                    out.read_limit(reading)
        elif payload.type == "item_completed":
            item = payload.item if isinstance(payload, Payload) and not self._is_hidden() else None
            if item and (call := state.calls.acted(self._next(), state.at, item, state.cwd)):
                out.add(call)
        elif payload.type == "task_started":
            # A fork taken in mid-response holds the start of a response that is not its own.
            state.opening, state.visible, state.may_summarise, state.searches = 0, 0, False, 0
        elif payload.thread_name and payload.thread_id in (None, out.thread.native):
            self.log.title(out.thread.native, state.at, payload.thread_name)
        elif settings := payload.thread_settings:
            state.model, state.tier = settings.model or state.model, settings.service_tier or ""

    def _item(self, payload: Outline, out: ThreadLog, metadata: Metadata | None) -> None:
        """Follow where responses begin and end, which decides what the counters mean."""
        kind, state = payload.type, self.state
        if kind.endswith("_output"):
            state.billed_ahead = state.may_summarise = False
            if isinstance(payload, Payload):
                cap = (metadata and metadata.fallback_token_limit_override) or 0
                out.events += state.calls.end(self._next(), state.at, payload, cap)
        elif kind == "reasoning" or kind.endswith("_call") or payload.role == "assistant":
            if not (state.opening or state.billed_ahead):
                state.opening = self._next()
            if kind == "web_search_call":
                state.searches += _is_search(payload.action)
            if isinstance(payload, Payload):
                self._response(payload, out)
        else:
            state.billed_ahead &= kind != "message"
            if isinstance(payload, Payload):
                self._input(payload, out)

    def _response(self, payload: Payload, out: ThreadLog) -> None:
        state = self.state
        if payload.type in ("reasoning", "message"):
            size = len(fields.text_of(payload.content)) if payload.content else 0
        else:
            call, size = state.calls.begin(self._next(), state.at, payload, state.cwd)
            if call:
                out.add(call)
        if state.opening:
            state.visible += size

    def _input(self, payload: Payload, out: ThreadLog) -> None:
        kind, state = payload.type, self.state
        if kind == "additional_tools":
            for group in payload.tools if isinstance(payload.tools, list) else ():
                name = str(group.get("name")) if isinstance(group, dict) else ""
                self._add(out, "tools", len(msgspec.json.encode(group)), tools.server_of(name))
        elif kind == "agent_message":
            self._add(out, "injected", len(fields.text_of(payload.content)), "subagent_message")
        elif kind == "message":
            for item_kind, size, label in _items(payload, state.system):
                texts = (part.text or "" for part in payload.parts() if label == _SKILLS[0])
                listing = next((text for text in texts if text.startswith(f"<{label}")), "")
                self._add(out, item_kind, size, label, listing)
            for part in payload.parts():
                if named := _SKILL.match(part.text or ""):
                    out.add(Marker(self._next(), state.at, "skill", named[1]))

    def _usage_record(self, payload: Outline, out: ThreadLog) -> None:
        state = self.state
        if usage := payload.usage:
            state.model = payload.model or state.model
            if (
                state.by_counters
                and not state.opening
                and self._repeats(usage, payload.thread_token_usage)
            ):
                return  # The counters came first.
            state.itemised = True
            key = fingerprint(payload.response_id or f"{state.at} {usage}")
            self._bill(out, key, usage, payload.thread_token_usage)

    def _counters(self, info: Info, out: ThreadLog) -> None:
        """Bill a request from its counters. They identify it too, as a fork replays them."""
        state, total = self.state, info.total_token_usage
        usage = info.last_token_usage or (total or Cumulative()).since(state.total or Cumulative())
        state.total = total
        if not (usage.input_tokens or usage.output_tokens):
            return
        if state.itemised and (not state.opening or self._repeats(usage, total)):
            if state.last and usage == state.usage and total and total != state.last_total:
                state.last = replace(state.last, counters=_identity(total, usage))
                out.bill(state.last)
            return
        ahead = not (state.opening or self._is_hidden())
        self._bill(out, None, usage, total)
        state.billed_ahead = ahead

    def _repeats(self, usage: Usage, total: Cumulative | None) -> bool:
        """Return whether this is the last request's usage again, and not an equal one after it."""
        before = self.state.last_total
        return usage == self.state.usage and not (total and before and total.since(before) == usage)

    def _bill(
        self, out: ThreadLog, key: int | None, usage: Usage, total: Cumulative | None
    ) -> None:
        """Log a request. Without a key, the counters stand in for one."""
        state = self.state
        counters = _identity(total or state.at, usage) if total or key is None else 0
        read, write = usage.cached_input_tokens or 0, usage.cache_write_input_tokens or 0
        fresh, output = max(0, (usage.input_tokens or 0) - read - write), usage.output_tokens or 0
        seq, model = state.opening or self._next(), state.model
        request = Request(seq, state.at, key or counters, model, fresh, read, write, 0, output)
        request.tier = state.tier if state.tier not in ("default", "auto") else ""
        request.branch, request.visible = state.branch, state.visible
        request.counters, request.relative = counters, key is None
        request.unlogged_searches = state.searches
        if copy := state.copy:
            request.own, request.copied = copy.over, copy.is_evident(state.at)
        out.bill(request)
        state.by_counters, state.may_summarise = key is None, True
        state.last, state.usage, state.last_total = request, usage, total
        state.opening = state.visible = state.searches = 0

    def _compacted(self, payload: Outline, out: ThreadLog) -> None:
        state = self.state
        summary = fields.size_of(payload.message)
        named = state.last and state.last.key == fingerprint(payload.compaction_response_id or "")
        if state.last and (named or (summary and state.may_summarise)):
            out.bill(replace(state.last, purpose="compaction"))
        elif state.last and not summary and state.by_counters:
            # The server compacted, and the counters do not move for that.
            out.bill(fields.before_compaction(state.last, 0))
        state.may_summarise = state.billed_ahead = False
        self._add(out, "compaction", 0)
        self._add(out, "summary", summary)


def _identity(total: Cumulative | int, usage: Usage) -> int:
    return fingerprint(_encode((total, usage)).decode())


def _is_search(action: object) -> bool:
    """Return whether a web action is a search. Opening a page is free."""
    return isinstance(action, dict) and action.get("type") == "search"


def _items(message: Payload, system: int) -> Iterator[authorship.Sized]:
    """Yield what a message of the user's or the developer's role put into the context."""
    for part in message.parts():
        text = part.text or ""
        if part.type == "input_image":
            yield "image", 0, ""
        elif text.startswith("<tools>"):
            yield from (("tools", len(line[0]), line[1]) for line in _SERVER.finditer(text))
            yield "tools", len(_SERVER.sub("", text)), ""
        elif message.role == "user":
            yield from authorship.sizes(text, prompts.classify(text), _describe)
        elif len(text) != system:  # Newer versions repeat the base instructions here.
            kind, label = _describe("developer", text) or ("injected", "developer")
            yield kind, len(text), label


def _describe(kind: Kind, text: str) -> tuple[ItemKind, str] | None:
    if kind == "instructions":
        return kind, "AGENTS.md"
    if (found := _TAG.match(text)) and (kind != "typed" or prompts.ELEMENT.fullmatch(text)):
        return "skills" if found[1] in _SKILLS else "injected", found[1][:40]
    return None

"""Claude Code: a record for each content block, with a person's words in several kinds of them."""

from typing import Any

from agentctx.core.clock import instant
from agentctx.core.conversation import Entry, Kind
from agentctx.ingest.sources.claude import prompts, records
from agentctx.ingest.sources.claude.prompts import is_generated, plain_text
from agentctx.ingest.sources.claude.records import BOOKKEEPING, NOT_SENT, Attachment, Block, Message
from agentctx.ingest.sources.draft import Draft
from agentctx.ingest.sources.fields import text_of
from agentctx.ingest.sources.whole_file import Source

_SPOKEN = ("user", "assistant")


class Line(records.Line, rename="camel"):
    """With the fields that the events do without. Some are large."""

    content: Any = None
    operation: str | None = None
    plan_content: Any = None
    tool_use_result: Any = None


def recognises(source: Source) -> bool:
    return any(
        (record.get("type") in _SPOKEN and _is_message(record.get("message")))
        or (str(record.get("type")) in {*BOOKKEEPING, "attachment"} and "sessionId" in record)
        for record in source.sample
    )


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and "parts" not in value  # Those are Qwen Code's.


def read(source: Source, draft: Draft) -> None:
    lines = list(source.records(Line))
    spoken = [line for line in lines if line.type in _SPOKEN]
    draft.delegated = bool(spoken) and all(_is_aside(line) for line in spoken)
    reader, seen = _Reader(draft), set[tuple[str, str]]()
    for line in lines:
        if _is_aside(line) and not draft.delegated:
            continue
        draft.id, draft.cwd = line.session_id or draft.id, line.cwd or draft.cwd
        key = line.uuid or f"{line.timestamp} {line.operation} {line.content}", line.type
        if key not in seen or not (line.uuid or (line.operation and line.timestamp)):
            seen.add(key)
            draft.at = instant(line.timestamp) or draft.at
            reader.feed(line)
    # Calls are located where they were made, but the session belongs where it began.
    draft.cwd = next((line.cwd for line in lines if line.cwd), "")
    if draft.delegated and spoken[0].agent_id:
        draft.id += f"/agent-{spoken[0].agent_id}"


class _Reader:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.calls: dict[str, Entry] = {}
        self.answered: set[str] = set()
        self.queued: list[Entry] = []  # Some versions keep no other record of these.
        self.response: str | None = None
        self.replies: set[str] = set()  # Of this response.
        self.system = ""

    def feed(self, line: Line) -> None:
        if isinstance(message := line.message, Message):
            blocks = message.blocks()
            if line.type == "assistant" and message.model != "<synthetic>":
                self._assistant(message.id or line.request_id or line.uuid, blocks)
            elif line.type == "user":
                self._user(line, blocks)
        elif line.attachment:
            self._attachment(line, line.attachment)
        elif line.type == "queue-operation":
            self._queue(line)
        elif line.subtype == "local_command":
            text = plain_text(line.content)
            self._said(text, generated=not text.lstrip().startswith(("<command-", "/")))
        elif line.shape and (system := text_of(line.shape.system)) and not self.system:
            self.system = self.draft.add("system", system).text

    def _assistant(self, id: str | None, blocks: list[Block]) -> None:
        if id is None or id != self.response:
            self.response, self.replies = id, set()
            self.draft.turn += 1
        for block in blocks:
            if block.type == "tool_use":
                known = self.calls.get(block.id)
                if known is None or block.id in self.answered:
                    self.answered.discard(block.id)
                    self.calls[block.id] = self.draft.tool(block.id, block.name, block.input)
            elif block.text and block.text not in self.replies:
                self.replies.add(block.text)
                self.draft.add("reply", block.text)

    def _user(self, line: Line, blocks: list[Block]) -> None:
        for block in blocks:
            if block.type == "tool_result":
                self._result(block, line.tool_use_result)
            elif line.is_compact_summary:
                self.draft.add("summary", block.text)
            elif line.plan_content and (block.text or "").startswith("Implement the following"):
                self.draft.add("approval", block.text)
            elif block.text:
                self._said(block.text, is_generated(line), line.origin)
        if not (self.response or "").startswith("msg_"):
            self.response = None  # A gateway can give every response the same id.

    def _result(self, block: Block, details: Any) -> None:
        if block.tool_use_id in self.answered:
            return
        self.answered.add(block.tool_use_id)
        entry = self.calls.get(block.tool_use_id) or self.draft.tool(block.tool_use_id, "", None)
        entry.text, entry.failed = text_of(block.content), bool(block.is_error)
        if entry.failed:
            for _, text in prompts.refusal(entry.text):
                self.draft.feedback(text)
        elif entry.call:
            self.draft.add("approval", prompts.approval(entry.call.tool, entry.text, details))

    def _attachment(self, line: Line, attachment: Attachment) -> None:
        if attachment.type == "queued_command":
            self._said(plain_text(attachment.prompt), is_generated(attachment), attachment.origin)
            return
        loaded = attachment.type in ("instructions", "nested_memory")
        kind: Kind = "instructions" if loaded else "injected"
        if line.rendered is not None:
            self.draft.add(kind, "\n".join(text_of(part.content) for part in line.rendered))
        elif attachment.type not in NOT_SENT:
            self.draft.add(kind, plain_text(attachment.content or attachment.snippet))

    def _queue(self, line: Line) -> None:
        text = plain_text(line.content)
        if line.operation == "enqueue" and not is_generated(line):
            typed = [piece for piece in prompts.classify(text) if piece[0] == "typed"]
            self.queued += self.draft.extend(typed)
        elif line.operation == "popAll":  # Taken back into the editor, and so never sent.
            self._unqueue(text)

    def _said(self, text: str, generated: bool, origin: Any = None) -> None:
        for kind, piece in prompts.classify(text, generated):
            if kind == "typed" or any(entry.text == piece for entry in self.queued):
                self._unqueue(piece)
            if kind == "typed" and origin and not generated:
                self.draft.feedback(piece)
            else:
                self.draft.add(kind, piece)

    def _unqueue(self, text: str) -> None:
        """Drop the queued entries that the text holds. Those that waited together come as one."""
        rest = f"\n{text.strip()}\n"
        for entry in self.queued:
            for form in (f"\n{entry.text.strip()}\n", f"\n!{entry.text.strip()}\n"):
                if entry.text and form in rest:
                    rest, entry.text = rest.replace(form, "\n", 1), ""
        self.queued = [entry for entry in self.queued if entry.text]


def _is_aside(line: Line) -> bool:
    return bool(line.is_sidechain or (line.is_sidechain is None and line.agent_id))

"""Cline: one JSON document for each thread, which is written anew whenever it changes.

Only messages that are new are logged, so a document that loses old ones loses no request.
"""

import os

from agentctx.core.clock import instant
from agentctx.core.events import Item, Marker, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint, local_id
from agentctx.core.git.identity import remote_name
from agentctx.ingest.log import Log
from agentctx.ingest.sources import authorship, fields, git_output
from agentctx.ingest.sources.cline import records
from agentctx.ingest.sources.cline.paths import MESSAGES
from agentctx.ingest.sources.cline.records import TOOLS, Block, Document, Message, Metrics
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.sources.tools import exit_code
from agentctx.ingest.transcript import Transcript

# The documents hold more of a result than the model is sent, in characters.
MOST_READ, MOST_SHOWN = 50_000, 8000
SHRUNK = 0.7  # Of the context. A compaction leaves no more.


class State(Position):
    seen: set[int] = set()  # The versions of messages that have been logged.
    last: Request | None = None
    marks: dict[str, str] = {}


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    restored = fields.restore(state, State)
    if (document := transcript.document(Document)) and document.messages:
        _Parser(transcript, restored, log, document).read()
    return fields.save(restored)


class _Parser(Parser[State]):
    def __init__(self, transcript: Transcript, state: State, log: Log, document: Document) -> None:
        super().__init__(transcript, state, log)
        self.document, self.manifest = document, records.manifest_of(transcript)
        self.out = log.for_thread(self._thread())
        self.calls: dict[str, int] = {}  # How many each block made.

    def _thread(self) -> Thread:
        document, about = self.document, self.manifest.metadata
        name = os.path.basename(self.transcript.path).removesuffix(MESSAGES)
        thread = Thread(
            document.session_id or name.encode(errors="replace").decode(),
            instant(document.messages[0].ts) or self.transcript.modified_at,
            self.manifest.cwd,
            document.origin.parent_thread_id,
            remote=remote_name(about.git.url) if about.git.url else "",
        )
        if not thread.parent:
            thread.opened_at = instant(self.manifest.started_at) or thread.opened_at
            thread.forked_from = about.fork.forked_from_session_id
        return thread

    def read(self) -> None:
        compaction = records.compaction_of(self.transcript)
        compacted, summary = compaction.source_message_count, len(compaction.summary())
        imported = self.manifest.imported_until()
        for index, message in enumerate(self.document.sent()):
            self.calls |= {b.id: len(b.calls()) for b in message.blocks if b.type == "tool_use"}
            name = message.id or f"{message.ts} {index}"
            if imported and instant(message.ts) < imported:  # The other agent's files count it.
                if self._is_new("imported"):
                    self.out.add(Item(0, self.out.thread.opened_at, "inherited"))
            elif self._is_new(f"{name} {len(message.blocks)} {message.metrics}"):
                if index < compacted and self._has_shrunk(message):
                    self._compaction(summary)
                self._message(message, name)
            if index + 1 == compacted and self._is_new(f"after {name}"):
                self._compaction(summary)
        self._title(self.state.at)

    def _has_shrunk(self, message: Message) -> bool:
        """Return whether the context fell. That alone shows compactions before the latest."""
        last, now = self.state.last, message.metrics and message.metrics.input_tokens
        return bool(last and now and now < SHRUNK * last.context)

    def _is_new(self, version: str) -> bool:
        count = len(self.state.seen)
        self.state.seen.add(fingerprint(version))
        return len(self.state.seen) > count

    def _title(self, at: int) -> None:
        """Note the session's title, unless that is still the start of its first prompt."""
        title, thread = self.manifest.metadata.title, self.out.thread
        said = " ".join(f"{self.manifest.prompt} {self.document.messages[0].text}".split())
        start = " ".join(str(title).removesuffix(" (fork)").split()).rstrip(".…")
        if not thread.parent and start not in said:
            self.log.title(thread.native, at, title, rank=2)

    def _message(self, message: Message, name: str) -> None:
        state, out, document = self.state, self.out, self.document
        state.at = instant(message.ts) or state.at or out.thread.opened_at
        if not state.seq and document.system_prompt:
            out.add(Item(self._next(), state.at, "system", len(document.system_prompt)))
        kind = document.agent if out.thread.parent else None
        for mark in fields.changed_marks(
            state.marks, version=document.origin.version or None, subagent=kind
        ):
            out.add(Marker(self._next(), state.at, *mark))
        if message.role == "assistant":
            self._response(message, name)
        elif message.role == "user":
            self._user(message, name)
        else:
            self.transcript.skip_unknown(message.role)

    def _response(self, message: Message, name: str) -> None:
        at, seq, visible = self.state.at, self._next(), 0
        for block in message.blocks:
            visible += len(block.text or block.thinking or "")
            for made in block.calls() if block.type == "tool_use" else ():
                call, size = TOOLS.call(self._next(), at, *made, self.manifest.cwd)
                visible += size
                self.out.add(call)
        counts = message.metrics or Metrics()
        sent, output = counts.input_tokens or 0, counts.output_tokens or 0
        read, written = counts.cache_read_tokens or 0, counts.cache_write_tokens or 0
        model = message.model_info.id if message.model_info else self.manifest.model
        usage = max(0, sent - read - written), read, written, 0, output
        key = fingerprint(f"{name} {sent}")  # An id alone has only eight letters.
        branch = self.manifest.metadata.git.branch or ""
        self.state.last = Request(seq, at, key, model, *usage, branch=branch, visible=visible)
        self.out.bill(self.state.last)

    def _user(self, message: Message, name: str) -> None:
        pieces = authorship.sizes(message.text, records.classify(message))
        for block in message.blocks:
            if block.type == "tool_result":
                self._results(block)
            elif block.type == "image":
                pieces.append(("image", 0, ""))
            elif block.type == "file":
                pieces.append(("injected", fields.size_of(block.content), "file"))
        for index, piece in enumerate(pieces):
            self.out.add(Item(self._next(), self.state.at, *piece, local_id(f"{name} {index}")))

    def _results(self, block: Block) -> None:
        kind = TOOLS.kind_of(block.name)
        most = MOST_READ if kind == "read" else MOST_SHOWN
        for n, (text, failed) in enumerate(block.outcomes(self.calls.get(block.tool_use_id, 1))):
            id, size = local_id(f"{block.tool_use_id} {n}"), min(len(text), most)
            result = Result(self._next(), self.state.at, id, size, failed)
            result.exit_code = exit_code(text[:60]) if failed and kind == "shell" else None
            result.cut, result.omitted = len(text) > most, len(text) - size
            self.out.add(git_output.noted(result, text))

    def _compaction(self, summary: int) -> None:
        """Note a compaction. One with no summary has only dropped messages, which is free."""
        self.out.add(Item(self._next(), self.state.at, "compaction"))
        self.out.add(Item(self._next(), self.state.at, "summary", summary))
        if summary and self.state.last:
            self.out.bill(fields.before_compaction(self.state.last, summary))
        self.state.last = None

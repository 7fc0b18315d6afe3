"""Claude Code: a JSON line for each content block, each repeating its response's usage."""

import os

from msgspec import Struct

from agentctx.core.clock import instant
from agentctx.core.events import Item, Marker, Purpose, Request, Result, Thread
from agentctx.core.fingerprints import fingerprint, local_id
from agentctx.ingest.log import Log, ThreadLog
from agentctx.ingest.sources import fields, git_output, schemas, tools
from agentctx.ingest.sources.authorship import Sized
from agentctx.ingest.sources.claude import billing, injected, limits
from agentctx.ingest.sources.claude.records import (
    BOOKKEEPING,
    TOOLS,
    Attachment,
    Block,
    Line,
    Message,
    Shape,
    Usage,
)
from agentctx.ingest.sources.parser import Parser, Position
from agentctx.ingest.transcript import Transcript

UNIQUE_ID = 24  # Characters.
CHAINS = 256  # How many recent records of inline subagents are remembered, to follow their chains.


class Strand(Struct, array_like=True):
    """A thread in this file, and the response that it was last writing."""

    thread: Thread
    message: str = ""
    request: str | None = None
    key: int = 0
    context: int = 0
    visible: int = 0
    billed: bool = False  # One of its lines has had usage.
    answered: bool = False  # A user record has come since.
    schemas: dict[str, int] = {}
    expected: float = 0  # Output tokens, going by what the response has shown so far.
    finished: bool = False  # One of its lines has a reason for stopping.
    searches: int = 0  # Calls of the web search tool, whose own requests are not logged.
    last: Request | None = None
    marks: dict[str, str] = {}


class State(Position):
    session: str = ""
    cwd: str = ""
    branch: str = ""
    opened_at: int = 0
    side_model: str = ""
    strands: dict[str, Strand] = {}
    chains: dict[str, str] = {}
    leaf: str | None = None  # The latest record of the conversation.


def parse(transcript: Transcript, state: bytes, log: Log) -> bytes:
    parser = _Parser(transcript, fields.restore(state, State), log)
    for line in transcript.records(Line):
        # Most lines of some versions only report on hooks and running commands.
        if line.type != "progress" or (line.data and line.data.message):
            parser.feed(line)
    return fields.save(parser.state)


class _Parser(Parser[State]):
    def __init__(self, transcript: Transcript, state: State, log: Log) -> None:
        super().__init__(transcript, state, log)
        name = os.path.basename(transcript.path).partition(".")[0]
        name = name.encode(errors="replace").decode()
        self.file_agent = name.removeprefix("agent-") if name.startswith("agent-") else None
        state.session = state.session or name

    def feed(self, line: Line) -> None:
        kind, state = line.type, self.state
        if not state.opened_at:
            state.opened_at = instant(line.timestamp)
        if kind == "progress":
            # A subagent's message, and sometimes the only copy of it.
            if line.data and isinstance(inner := line.data.message, Line):
                self._locate(line)
                inner.agent_id = line.data.agent_id or "unnamed"
                self._converse(inner, copied=True)
        elif kind in ("assistant", "user", "attachment", "system", "api-request-shape"):
            self._converse(line, line.request_session_id not in (None, line.session_id))
        elif kind == "cost-state":
            if strand := state.strands.get(line.session_id or state.session):
                self.log.for_thread(strand.thread).costs += billing.costs(line, state.at)
        elif kind in ("ai-title", "custom-title", "summary"):
            self._title(line)
        elif kind == "pr-link":
            self._pull(line)
        elif kind not in BOOKKEEPING:
            self.transcript.skip_unknown(kind)

    def _title(self, line: Line) -> None:
        state = self.state
        session = line.session_id or state.session
        self.log.title(session, state.at, line.ai_title)
        self.log.title(session, state.at, line.custom_title, rank=2)
        if state.leaf and line.leaf_uuid == state.leaf:  # Most summaries are of other sessions.
            self.log.title(session, state.at, line.summary, rank=0)

    def _pull(self, line: Line) -> None:
        strand = self.state.strands.get(line.session_id or self.state.session)
        if strand and isinstance(line.pr_number, int) and isinstance(line.pr_repository, str):
            name = git_output.pull_name(line.pr_repository, line.pr_number)
            if strand.marks.get("pull") != name:  # The record is repeated all through the file.
                strand.marks["pull"] = name
                marker = Marker(self._next(), self.state.at, "pull", name)
                self.log.for_thread(strand.thread).add(marker)

    def _locate(self, line: Line) -> None:
        state = self.state
        state.at = instant(line.timestamp) or state.at or self.transcript.modified_at
        state.session = line.session_id or state.session
        state.cwd = line.cwd or state.cwd
        if line.git_branch is not None:
            state.branch = line.git_branch

    def _converse(self, line: Line, copied: bool) -> None:
        self._locate(line)
        strand = self._strand(line)
        out = self.log.for_thread(strand.thread)
        if isinstance(message := line.message, Message):
            self.state.leaf = line.uuid
            if line.type == "assistant":
                self._assistant(line, message, strand, out, copied)
            elif line.type == "user":
                strand.answered = True
                if out.wants_events() or line.is_compact_summary:
                    self._user(line, message, strand, out)
        elif line.attachment and line.attachment.type == "model_call":
            self._side_call(line.attachment, out)
        elif not out.wants_events():
            return
        elif line.attachment:
            pieces = list(injected.attached(line, line.attachment))
            self._add(out, line, pieces, injected.listed(line.attachment))
        elif line.shape and line.shape.tools:
            self._shape(line, line.shape, strand, out)
        elif line.subtype == "compact_boundary":
            about = line.compact_metadata
            by_hand = isinstance(about, dict) and about.get("trigger") == "manual"
            self._add(out, line, [("compaction", 0, "manual" if by_hand else "")])

    def _strand(self, line: Line) -> Strand:
        state = self.state
        agent = line.agent_id or self.file_agent
        if line.is_sidechain and not agent:
            # Version 1 keeps subagents inline and unnamed. Each is one chain of records.
            agent = state.chains.get(line.parent_uuid or "") or (line.uuid or "")[:8]
            state.chains[line.uuid or ""] = agent
            if len(state.chains) > CHAINS:
                del state.chains[next(iter(state.chains))]
        native = f"{state.session}/agent-{agent}" if agent else state.session
        strand = state.strands.get(native)
        if strand is None:
            # A fork's copies keep their old times, but its first bookkeeping line has the new one.
            opened_at = state.at if state.strands else state.opened_at or state.at
            thread = Thread(native, opened_at, parent=state.session if agent else "")
            strand = state.strands[native] = Strand(thread)
        if not strand.thread.cwd:
            strand.thread.cwd = state.cwd
        return strand

    def _assistant(
        self, line: Line, message: Message, strand: Strand, out: ThreadLog, copied: bool
    ) -> None:
        if line.quota_limits and (refusal := limits.refusal(line.quota_limits, self.state.at)):
            out.read_limit(refusal)
        if message.model == "<synthetic>":
            return
        if wants_events := out.wants_events():
            self._mark(line, strand, out)
        request = self._request(out, message.usage or Usage(), message.model)
        _identify(strand, message.id or line.request_id or line.uuid or "", line, request)
        for block in message.blocks():
            if block.type == "tool_use":
                if wants_events:
                    at, cwd, id = self.state.at, self.state.cwd, block.id
                    call, size = TOOLS.call(self._next(), at, id, block.name, block.input, cwd)
                    out.add(call)
                else:
                    size = tools.size_of_call(block.name, block.input)
                strand.expected += billing.PER_CALL + billing.PER_CHARACTER * size
                strand.searches += block.name == "WebSearch"
            elif block.text:
                strand.expected += billing.PER_CHARACTER * (size := len(block.text))
            else:
                size = len(block.thinking or "")
                strand.expected += billing.thinking_tokens(size, len(block.signature))
            strand.visible += size
        request.key, request.visible, request.copied = strand.key, strand.visible, copied
        request.unlogged_searches = strand.searches
        strand.finished |= bool(message.stop_reason)
        request.expected_output = 0 if strand.finished else int(strand.expected)
        if "/agent-acompact-" in strand.thread.native:
            request.purpose = "compaction"
        iterations = message.usage and message.usage.iterations
        if iterations and (len(iterations) > 1 or iterations[0].type != "message"):
            for extra in billing.split_iterations(request, iterations):
                extra.seq = self._next()
                out.bill(extra)
        out.bill(request)
        strand.last = request

    def _mark(self, line: Line, strand: Strand, out: ThreadLog) -> None:
        marks = fields.changed_marks(
            strand.marks,
            version=line.version,
            effort=line.effort,
            serving=line.attribution_skill or ("" if "serving" in strand.marks else None),
            subagent=line.attribution_agent or (None if strand.key else self._kind(strand)),
        )
        for mark in marks:
            out.add(Marker(self._next(), self.state.at, *mark))

    def _kind(self, strand: Strand) -> object:
        """Return the subagent's kind, which older versions write only in a file beside this one."""
        if not strand.thread.native.endswith(f"/agent-{self.file_agent}"):
            return None
        beside = self.transcript.path.rpartition(".jsonl")[0] + ".meta.json"
        return fields.decoded(self.transcript.note(beside)).get("agentType")

    def _request(
        self, out: ThreadLog, usage: Usage, model: str | None, purpose: Purpose = ""
    ) -> Request:
        request = billing.request(self._next(), self.state.at, usage, model)
        request.branch, request.purpose = self.state.branch, purpose
        if request.branch and self.state.cwd != out.thread.cwd:
            request.cwd = self.state.cwd
        return request

    def _side_call(self, attachment: Attachment, out: ThreadLog) -> None:
        if attachment.sent:
            self.state.side_model = attachment.sent.model or ""
        if (came := attachment.came) and came.usage:
            purpose: Purpose = "compaction" if attachment.source == "compact" else "aside"
            request = self._request(out, came.usage, came.model or self.state.side_model, purpose)
            request.key = fingerprint(came.request_id or f"{request.at} {request.context}")
            out.bill(request)

    def _user(self, line: Line, message: Message, strand: Strand, out: ThreadLog) -> None:
        pieces: list[Sized] = []
        for block in message.blocks():
            if block.type == "tool_result":
                out.add(self._result(block))
            elif block.type in ("image", "document"):
                pieces.append(("image", 0, ""))
            elif block.text:
                pieces += injected.said(line, block.text)
                if name := injected.command_in(block.text):
                    out.add(Marker(self._next(), self.state.at, "skill", name))
        if line.is_compact_summary and strand.last:
            out.bill(fields.before_compaction(strand.last, sum(size for _, size, _ in pieces)))
            strand.last = None
        self._add(out, line, pieces)

    def _result(self, block: Block) -> Result:
        text = fields.text_of(block.content)
        result = Result(self._next(), self.state.at, local_id(block.tool_use_id), len(text))
        if text.startswith("<persisted-output>"):
            result.cut, result.omitted = True, injected.omitted_from(text)
        if block.is_error:
            result.failed, result.exit_code = True, tools.exit_code(text[:40])
        if block.content is not text:
            result.images = fields.images_in(block.content)
        return git_output.noted(result, text)

    def _shape(self, line: Line, shape: Shape, strand: Strand, out: ThreadLog) -> None:
        before, strand.schemas = strand.schemas, schemas.sizes(shape.tools)
        pieces: list[Sized] = []
        if not before:
            pieces.append(("system", len(fields.text_of(shape.system)), ""))
        pieces += schemas.changes(before, strand.schemas)
        self._add(out, line, pieces)

    def _add(
        self, out: ThreadLog, line: Line, pieces: list[Sized], listed: dict[str, int] | None = None
    ) -> None:
        for index, piece in enumerate(pieces):
            id = local_id(f"{line.uuid} {index}") if line.uuid else 0
            out.add(Item(self._next(), self.state.at, *piece, id, listed))


def _identify(strand: Strand, id: str, line: Line, request: Request) -> None:
    """Decide whether this line goes on with the thread's last response or begins another."""
    context = request.context
    same = id == strand.message and (
        not strand.answered
        or (context > 0 and context == strand.context)
        or (line.request_id is not None and line.request_id == strand.request)
    )
    # Anthropic's ids are long and unique. A gateway can give one id to different calls, so there
    # the key waits for the first line that has usage.
    unique = id.startswith("msg_") and len(id) >= UNIQUE_ID
    if unique and id != strand.message:
        strand.key = fingerprint(id)
    elif not same or not (unique or strand.billed):
        strand.key = fingerprint(f"{id} {context or request.at}")
    if not same:
        strand.message, strand.request, strand.visible = id, line.request_id, 0
        strand.expected, strand.finished, strand.searches = 0, False, 0
    strand.billed = (same and strand.billed) or bool(context or request.output)
    strand.context, strand.answered = context, False

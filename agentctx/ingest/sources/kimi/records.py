"""The parts of Kimi Code's records that we use, and who wrote what in its user messages."""

import os
from collections.abc import Iterator
from typing import Any

from msgspec import field

from agentctx.ingest.sources import fields
from agentctx.ingest.sources.authorship import Piece, inside
from agentctx.ingest.sources.fields import Part, Record, Stamp, Tokens
from agentctx.ingest.sources.tools import Tools
from agentctx.ingest.transcript import Transcript

TOOLS = Tools(
    {"read": "ReadMediaFile", "agent": "AgentSwarm", "web": "FetchURL", "poll": "TaskOutput"},
    {"start": "line_offset", "count": "n_lines"},
)
MAIN = "main"  # The id of the agent that is no subagent.
# How the types of its records begin. Most of them repeat others, or only keep its own state.
FAMILIES = {
    *("agent", "config", "context", "cron", "file_history", "forked", "full_compaction", "goal"),
    *("interaction", "interruptionReminder", "llm", "mcp", "metadata", "permission", "plan"),
    *("plan_mode", "plugin", "profile", "prompt", "runtime", "skill", "subagent", "swarm_mode"),
    *("task", "token_counting", "tools", "tower", "tower_mode", "turn"),
}


class Session(Record, rename="camel"):
    """A session's `state.json`."""

    cwd: str = ""
    created_at: Stamp = None
    updated_at: Stamp = None
    forked_from: str | None = None
    title: Any = None
    title_kind: str | None = None


class Usage(Record, rename="camel"):
    input_other: Tokens = None
    input_cache_read: Tokens = None
    input_cache_creation: Tokens = None
    output: Tokens = None


class Origin(Record, rename="camel"):
    kind: str = "user"
    name: str | None = None
    variant: str | None = None
    skill_name: str | None = None
    skill_args: str | None = None
    trigger: str | None = None

    @property
    def called_skill(self) -> str:
        """Return the skill that the user called, if any."""
        return (self.skill_name or "") if self.trigger == "user-slash" else ""


class Message(Record):
    role: str = ""
    content: str | list[Part] | None = None
    origin: Origin = field(default_factory=Origin)


class Output(Record, rename="camel"):
    output: str | list[Part] | None = None
    note: str | None = None
    is_error: bool = False
    truncated: bool = False

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [fields.text_of(self.output), self.note]))


class Said(Record):
    text: str | None = None
    think: str | None = None


class Step(Record, rename="camel"):
    """A part of a response, or a tool's result."""

    type: str = ""
    part: Said | None = None
    tool_call_id: str = ""
    name: str = ""
    args: Any = None
    result: Output | None = None


class Environment(Record):
    cwd: str = ""


class Line(Record, rename="camel"):
    type: str = ""
    time: Stamp = None
    agent_id: str | None = None
    prompt_id: str | None = None
    kind: str | None = None
    model: str | None = None  # The user's own name for it, except in a request.
    thinking_effort: str | None = None
    usage: Usage | None = None
    usage_scope: str | None = None
    message: Message | str | None = None
    event: Step | None = None
    profile_name: str | None = None
    system_prompt: str | None = None
    environment_disclosure: Environment | None = None
    tools: list[dict[str, Any]] | None = None
    source: Any = None
    summary: Any = None
    context_summary: str | None = None


def session_of(transcript: Transcript) -> tuple[str, Session]:
    """Return the id and the state of the session that an agent's file belongs to."""
    folder = transcript.path.rpartition("/agents/")[0] or os.path.dirname(transcript.path)
    path = f"{folder}/state.json"
    skipped = transcript.skipped.copy()
    session = transcript.document(Session, path) if os.path.isfile(path) else None
    if path != transcript.path:  # A state that is half written is no flaw in the agent's file.
        transcript.skipped = skipped
    return os.path.basename(folder).encode(errors="replace").decode(), session or Session()


def classify(message: Message) -> Iterator[Piece]:
    """Yield the pieces of a user message, each with who wrote it."""
    text, origin = fields.text_of(message.content), message.origin
    if origin.kind == "user" or (origin.kind, origin.name) == ("system_trigger", "subagent"):
        yield "typed", text
    elif skill := origin.called_skill:
        yield from (("typed", f"/{skill} {origin.skill_args or ''}".strip()), ("injected", text))
    elif origin.kind == "shell_command" and text.startswith("<bash-input>"):
        yield "typed", "!" + inside("bash-input", text).strip()
    else:
        yield "injected", text

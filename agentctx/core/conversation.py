"""A session with its text, as the router and a handoff need it. None of this is ever stored."""

from typing import Literal

from msgspec import Struct

from agentctx.core.events import Call

Kind = Literal[
    "typed",  # By a person: a prompt, also one that was queued, or a reason for refusing a call.
    "approval",  # A person's answer to a question or a plan of the agent's.
    "system",
    "developer",
    "instructions",  # CLAUDE.md, AGENTS.md and the like.
    "injected",  # Reminders, hook output, skills and other text that the agent adds.
    "summary",  # What a compaction left in place of the history.
    "reply",
    "tool",  # A call, with its result.
]


class Entry(Struct):
    kind: Kind
    text: str  # Of a tool, its result as the model saw it.
    turn: int  # How many of the model's responses had begun.
    call: Call | None = None  # Classified. Its shell command lacks only here-documents.
    arguments: str = ""  # Of the call: a shell command as it was written, or else JSON.
    failed: bool = False
    phase: str = ""  # Of a reply, where the agent records one.
    at: int = 0  # Where the agent records it.
    delegated: bool = False  # A subagent's prompt. It counts as injected, as its parent wrote it.


class Conversation(Struct):
    agent: str
    id: str
    cwd: str
    entries: list[Entry]  # Of the main thread, from its start, compactions notwithstanding.
    skipped: int = 0  # Records that could not be read.

"""Where a Codex thread comes from, and which of its records are a copy of an ancestor's."""

import re

from msgspec import Struct

from agentctx.core.clock import instant
from agentctx.core.events import Thread
from agentctx.core.git.identity import remote_name
from agentctx.ingest.sources.codex.records import Outline

# Milliseconds. A copy is written in one go, whereas a model takes longer than this to answer.
BURST = 500
PAUSE = 1500
_TIME_IN_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")  # A UUID of version 7.


def thread_of(meta: Outline, name: str, at: int) -> Thread:
    """Return the thread that a `session_meta` record describes. Each version has its fields."""
    native = meta.id or name
    source = meta.source.get("subagent") if isinstance(meta.source, dict) else None
    spawn = source.get("thread_spawn") if isinstance(source, dict) else None
    spawner = spawn.get("parent_thread_id") if isinstance(spawn, dict) else None
    root = meta.session_id if source and meta.session_id != native else None
    url = meta.git and meta.git.repository_url
    return Thread(
        native,
        instant(meta.timestamp) or at,
        meta.cwd or "",
        parent=meta.parent_thread_id or (isinstance(spawner, str) and spawner) or root or "",
        forked_from=meta.forked_from_id
        or (meta.history_base and meta.history_base.thread_id)
        or "",
        remote=remote_name(url) if url else "",
    )


def kind_of(meta: Outline) -> object:
    """Return a subagent's role or job, or None for a thread of the user's."""
    source = meta.source.get("subagent") if isinstance(meta.source, dict) else None
    if not isinstance(source, dict):
        return source
    spawn = source.get("thread_spawn")
    if isinstance(spawn, dict):
        return spawn.get("agent_role") or meta.agent_role or "default"
    return source.get("other")


class Copy(Struct, array_like=True):
    """What a descendant's rollout shows of where its copy of older history ends.

    None of the signs is proof: Codex's migration sets the first ordinal past all records, own ones
    too. So the store has the last word on requests, by looking at the ancestors themselves.
    """

    opened_at: int
    first_ordinal: int = 0
    over: bool = False  # By an ordinal, or by the time in a turn's id.
    paused: bool = False  # Failing those, a pause suggests it.
    dated_turns: bool = False
    old_turn: bool = False
    previous_at: int = 0

    def note(self, at: int, ordinal: int | None, turn: str | None) -> None:
        """Take in the next record."""
        if turn and (found := _TIME_IN_ID.match(turn)):
            self.dated_turns, self.old_turn = True, int(found[1] + found[2], 16) < self.opened_at
        if self.first_ordinal and (ordinal or 0) >= self.first_ordinal:
            self.over = True
        elif self.dated_turns:
            self.over = not self.old_turn
        else:
            self.paused |= at - max(self.previous_at, self.opened_at) > PAUSE
        self.previous_at = at

    def is_marked(self) -> bool:
        """Return whether the record that was noted last lies in a copy that Codex has marked."""
        return bool(self.first_ordinal) and not (self.over or self.paused)

    def is_evident(self, at: int) -> bool:
        """Return whether the record that was noted last is plainly part of the copy."""
        return not self.over and (self.old_turn or at < self.opened_at + BURST)

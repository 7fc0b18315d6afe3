"""Judges a thread's tool calls: which came before the first edit, and which achieved nothing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from agentctx.core import clock
from agentctx.core.events import Call, Item, Result, Target
from agentctx.store.timelines import Timeline

READ_TOOL_LINES = 2000  # Where an agent's read tool stops unless it is given a range.
LIKELY_CUT = 40_000  # Characters. Every agent cuts results somewhere above this.
CHANGED = 32  # Characters by which two results for one range differ if the file did.
EDITS_ALLOWED = 3  # To one file in one session, before further ones are called churn.

Waste = Literal["retry", "failed", "redundant", "churn"]


@dataclass(slots=True)
class Conduct:
    waste: dict[int, Waste] = field(default_factory=dict)  # By call.
    early: set[int] = field(default_factory=set)  # Calls made before the session's first edit.


@dataclass(slots=True)
class Edits:
    """When each file was changed, by any thread of the session."""

    times: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    first: int = clock.FOREVER

    def since(self, path: str, start: int, end: int) -> bool:
        return any(start < at < end for at in self.times.get(path, ()))


def edits_of(timelines: list[Timeline]) -> Edits:
    edits = Edits()
    for timeline in timelines:
        for call in timeline.calls.values():
            for path in edited(call, timeline):
                edits.times[path].append(call.at)
                edits.first = min(edits.first, call.at)
    return edits


def edited(call: Call, timeline: Timeline) -> list[str]:
    """In `sed -i ... && pytest`, it is not the edit that failed."""
    if not call.targets or (call.kind == "edit" and timeline.failed(call)):
        return []
    return list(dict.fromkeys(target.path for target in call.targets if target.action == "edit"))


def read(call: Call, timeline: Timeline) -> list[Target]:
    if not call.targets or timeline.failed(call):
        return []
    return [target for target in call.targets if target.action == "read"]


def judge(timeline: Timeline, edits: Edits) -> Conduct:
    conduct = Conduct()
    held: defaultdict[str, list[tuple[Target, Call]]] = defaultdict(list)
    failing: set[tuple[str, int]] = set()
    changes: Counter[str] = Counter()
    for event in timeline.events:
        if isinstance(event, Item) and event.kind == "compaction":
            held.clear()
        if not isinstance(event, Call):
            continue
        paths = edited(event, timeline)
        if not (paths or changes) and event.at <= edits.first:
            conduct.early.add(event.id)
        for path in paths:
            held.pop(path, None)
            failing.clear()  # Trying again after a change is ordinary debugging.
            changes[path] += 1
            if changes[path] > EDITS_ALLOWED:
                conduct.waste[event.id] = "churn"

        attempt = event.tool, event.digest
        if timeline.failed(event):
            again = attempt in failing and event.kind != "poll"
            conduct.waste[event.id] = "retry" if again else "failed"
            failing.add(attempt)
            continue
        failing.discard(attempt)
        targets = read(event, timeline)
        if event.kind == "read" and targets:
            repeats = (_repeats(t, event, held[t.path], timeline, edits) for t in targets)
            if all(repeats):
                conduct.waste[event.id] = "redundant"
        for target in targets:
            held[target.path].append((target, event))
    return conduct


def _repeats(
    target: Target, call: Call, held: list[tuple[Target, Call]], timeline: Timeline, edits: Edits
) -> bool:
    """Whether these lines are already in the context, unchanged as far as anything shows."""
    result = timeline.results.get(call.id)
    for old, earlier in reversed(held):
        if edits.since(target.path, earlier.at, call.at):
            return False
        shown = timeline.results.get(earlier.id)
        if old == target:
            if result and shown and (call.tool, call.targets) == (earlier.tool, earlier.targets):
                return abs(result.size - shown.size) <= CHANGED
            return not (shown and shown.cut)
        if _covers(old, target, earlier, shown):
            return True
    return False


def _covers(old: Target, new: Target, call: Call, shown: Result | None) -> bool:
    if old.start < 0 or new.start < 0 or (shown and (shown.cut or shown.size >= LIKELY_CUT)):
        return False
    start = max(old.start, 1)
    end = old.end or (10**9 if call.command else start + READ_TOOL_LINES - 1)
    last = new.end or (0 if old.end else max(new.start, 1))
    return start <= max(new.start, 1) and 0 < last <= end

"""Judges a thread's tool calls: which came before the first edit, and which achieved nothing."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from agentctx.core import clock, shell_effects
from agentctx.core.events import Call, Item, Result, Target
from agentctx.store.timelines import Timeline

READ_TOOL_LINES = 2000  # Where an agent's read tool stops unless it is given a range.
LIKELY_CUT = 40_000  # Characters. Every agent cuts results somewhere above this,
LIKELY_CUT_SHELL = 29_500  # and Claude Code cuts shell output at 30,000.
CHANGED = 32  # Characters by which two results for one range differ if the file did.
EDITS_ALLOWED = 3  # To one file in one session, before further ones are called churn.

Waste = Literal["retry", "failed", "redundant", "churn"]


@dataclass(slots=True)
class CallAnalysis:
    waste: dict[int, Waste] = field(default_factory=dict)  # By call.
    early: set[int] = field(default_factory=set)  # Calls made before the session's first edit.


@dataclass(slots=True)
class Edits:
    """When each file was changed, by any thread of the session."""

    times: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    all_times: list[int] = field(default_factory=list)  # In order.

    @property
    def first(self) -> int:
        return self.all_times[0] if self.all_times else clock.FOREVER

    def any_since(self, start: int, end: int) -> bool:
        return bisect_right(self.all_times, start) < bisect_left(self.all_times, end)

    def since(self, path: str, start: int, end: int) -> bool:
        return any(start < at < end for at in self.times.get(path, ()))


def edits_of(timelines: list[Timeline]) -> Edits:
    edits = Edits()
    for timeline in timelines:
        for call in timeline.calls.values():
            for path in edited(call, timeline):
                edits.times[path].append(call.at)
                edits.all_times.append(call.at)
    edits.all_times.sort()
    return edits


def edited(call: Call, timeline: Timeline) -> list[str]:
    """Return the files that the call changed. A failed `sed -i ... && pytest` has edited."""
    if not call.targets or (call.kind == "edit" and timeline.failed(call)):
        return []
    return list(dict.fromkeys(target.path for target in call.targets if target.action == "edit"))


def read(call: Call, timeline: Timeline) -> list[Target]:
    if not call.targets or timeline.failed(call):
        return []
    return [target for target in call.targets if target.action == "read"]


def judge(timeline: Timeline, edits: Edits) -> CallAnalysis:
    judging = _Judge(timeline, edits)
    for event in timeline.events:
        if isinstance(event, Call):
            judging.see(event)
        elif isinstance(event, Item) and event.kind == "compaction":
            judging.in_context.clear()
    return judging.analysis


class _Judge:
    def __init__(self, timeline: Timeline, edits: Edits) -> None:
        self.timeline, self.edits, self.analysis = timeline, edits, CallAnalysis()
        self.in_context: defaultdict[str, list[tuple[Target, Call]]] = defaultdict(list)
        self.doubtful: set[int] = set()  # Reads of files that may have changed since.
        self.failing: dict[tuple[str, int], int] = {}  # When each call last failed.
        self.changes: Counter[str] = Counter()

    def see(self, call: Call) -> None:
        paths, waste = edited(call, self.timeline), self.analysis.waste
        if not (paths or self.changes) and call.at <= self.edits.first:
            self.analysis.early.add(call.id)
        for path in paths:
            self.in_context.pop(path, None)
            self.failing.clear()  # Trying again after a change is ordinary debugging.
            self.changes[path] += 1
            if self.changes[path] > EDITS_ALLOWED:
                waste[call.id] = "churn"

        attempt = call.tool, call.digest
        last = self.failing.pop(attempt, None)
        if self.timeline.failed(call):
            again = last is not None and not self.edits.any_since(last, call.at)
            waste[call.id] = "retry" if again and call.kind != "poll" else "failed"
            self.failing[attempt] = call.at
            return
        if call.kind == "shell":
            self._side_effects(call.command)
        targets = read(call, self.timeline)
        if call.kind == "read" and targets and all(self._repeats(t, call) for t in targets):
            waste[call.id] = "redundant"
        for target in targets:
            self.in_context[target.path].append((target, call))

    def _side_effects(self, command: str) -> None:
        any_file, upkeep, tidies, outputs = shell_effects.effects_of(command)
        if any_file or upkeep:
            self.failing.clear()
        for path, reads in self.in_context.items() if any_file or upkeep or outputs else ():
            name = path.rpartition("/")[2]
            if name in outputs:
                reads.clear()
            elif any_file or (upkeep and name in command) or (tidies and path in self.changes):
                self.doubtful.update(call.id for _, call in reads)

    def _repeats(self, target: Target, call: Call) -> bool:
        """Return whether these lines are already in the context, and seem unchanged."""
        results = self.timeline.results
        for old, earlier in reversed(self.in_context[target.path]):
            if self.edits.since(target.path, earlier.at, call.at):
                return False
            result, shown = results.get(call.id), results.get(earlier.id)
            doubt = earlier.id in self.doubtful
            if result and shown and (call.tool, call.targets) == (earlier.tool, earlier.targets):
                return abs(result.size - shown.size) <= (0 if doubt else CHANGED)
            whole = not (doubt or (shown and shown.cut))
            if whole and (old == target or _covers(old, target, earlier, shown)):
                return True
        return False


def _covers(old: Target, new: Target, call: Call, shown: Result | None) -> bool:
    longest = LIKELY_CUT_SHELL if call.command else LIKELY_CUT
    if old.start < 0 or new.start < 0 or (shown and shown.size >= longest):
        return False
    start = max(old.start, 1)
    end = old.end or (10**9 if call.command else start + READ_TOOL_LINES - 1)
    last = new.end or (0 if old.end else max(new.start, 1))
    return start <= max(new.start, 1) and 0 < last <= end

"""Measures what an agent fetched again: after a compaction, or after a result was cut."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from agentctx.audit import call_analysis
from agentctx.audit.ledger import RequestCost
from agentctx.audit.whatif.course import Output
from agentctx.core.events import Call
from agentctx.store.timelines import Timeline

AFTERMATH = 30  # Turns of work after a compaction, in which re-reading is blamed on it.
SETTLING = 10  # A thread's first turns, in which there is little to read again.
LEAST_CALM = 20  # Turns from which to tell the re-reading that goes on anyway.
SOON = 3  # Turns within which a second look at a cut result is blamed on the cut.
_SPILL = re.compile(r"/tool-(?:results|outputs?)/")  # Where agents put the whole of a long result.


class Rereading(NamedTuple):
    tokens: int
    requests: float
    middle: int  # The turn by which half of the tokens had come.
    followed: int


class Rereads:
    """The reads of files that the thread had read before, by the turn that asked for them."""

    def __init__(
        self, timeline: Timeline, turns: list[RequestCost], outputs: dict[int, Output]
    ) -> None:
        self.count = 0
        self._tokens, self._only = [0] * len(turns), [False] * len(turns)
        seen: set[str] = set()
        for index, step in enumerate(turns):
            again = 0
            for call in step.calls:
                paths = {target.path for target in call_analysis.read(call, timeline)}
                if call.kind == "read" and not paths.isdisjoint(seen):
                    again += 1
                    self._tokens[index] += outputs[call.id].tokens if call.id in outputs else 0
                seen |= paths
            self._only[index] = 0 < again == len(step.calls)
            self.count += again
        starts = [index for index, step in enumerate(turns) if step.compacted and index]
        self._spans = {
            start: self._aftermath(start, end)
            for start, end in zip(starts, [*starts[1:], len(turns)], strict=False)
        }
        calm = self._sums(set(range(SETTLING, len(turns))).difference(*self._spans.values()))
        self._usual = [each / calm[2] if calm[2] >= LEAST_CALM else 0.0 for each in calm]

    def after(self, compaction: int) -> Rereading:
        """Return what was read again after the compaction, above the thread's usual rate."""
        span = self._spans[compaction]
        tokens, requests, others = self._sums(span)
        weighted = sum((index + 1) * self._tokens[index] for index in span)
        return Rereading(
            round(tokens - self._usual[0] * others),
            requests - self._usual[1] * others,
            weighted // tokens if tokens else compaction,
            len(span),
        )

    def _aftermath(self, start: int, end: int) -> range:
        working = (index for index in range(start, end) if not self._only[index])
        return range(start, next(islice(working, AFTERMATH, None), end))

    def _sums(self, turns: Collection[int]) -> tuple[int, int, int]:
        """Return the tokens read again, the turns that did nothing else, and the other turns."""
        only = sum(self._only[index] for index in turns)
        return sum(self._tokens[index] for index in turns), only, len(turns) - only


def note_read_backs(
    timeline: Timeline, turns: list[RequestCost], outputs: dict[int, Output]
) -> None:
    """Add to each cut output the later calls that fetched what the cut had left out."""
    last: tuple[Call, Output] | None = None
    for index, step in enumerate(turns):
        fetching: defaultdict[bool, list[Call]] = defaultdict(list)
        for call in step.calls if last else ():
            fetching[bool(last and _fetches(call, *last, index, timeline))].append(call)
        if last and fetching[True]:
            cut = last[1]
            cut.read_back += sum(outputs[c.id].chars for c in fetching[True] if c.id in outputs)
            cut.read_back_at = cut.read_back_at or index + 1
            cut.read_back_requests += not fetching[False]
        for call in step.calls:
            if (output := outputs.get(call.id)) and output.cut and call not in fetching[True]:
                last = call, output


def _fetches(call: Call, cut_call: Call, cut: Output, turn: int, timeline: Timeline) -> bool:
    if call.kind not in ("read", "search", "shell"):
        return False
    paths = {target.path for target in call.targets}
    if _SPILL.search(call.command) or any(map(_SPILL.search, paths)):
        return True
    if turn >= cut.turn + SOON:
        return False
    if cut_call.kind == "read":
        return not paths.isdisjoint(target.path for target in cut_call.targets)
    if turn > cut.turn:
        return False  # Running a command again after an edit is ordinary work.
    again = bool(cut_call.command) and call.command.startswith(cut_call.command)
    outside = call.kind == "read" and any(not p.startswith(timeline.checkout) for p in paths)
    return again or outside

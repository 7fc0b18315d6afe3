"""Lines of a log under headers that give their numbers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from agentctx.reading.logs.blocks import CUT
from agentctx.reading.logs.folding import Group
from agentctx.reading.logs.levels import Role
from agentctx.reading.logs.records import Record
from agentctx.reading.pages import line_span

Line = tuple[int, str]
# In the middle of a long record, these say what went wrong. A prefix may come first.
_CAUSE = re.compile(
    r"(?:.{0,200}?[\]|:\dZ][ \t])??(?:E  |\s*+Caused by|[\w.]*(?:Error|Exception)\b|\S+:\d+: \w+$)"
)


@dataclass(frozen=True, eq=False)
class Excerpt:
    lines: list[Line]
    role: Role = Role.QUIET
    count: int = 1
    earliest: int = 0  # Where its first and its last occurrence start.
    latest: int = 0
    exact: bool = True

    @property
    def note(self) -> str:
        if self.count == 1:
            return ""
        times = f", {self.count:,}{'' if self.exact else '+'} times"
        if self.latest > self.lines[0][0]:
            return f"{times}, last at line {self.latest:,}"
        return f"{times}, first at line {self.earliest:,}"


def excerpt_of(group: Group, record: Record, width: int) -> Excerpt:
    """Return an excerpt that shows the group by one of its occurrences."""
    lines = list(enumerate(record.start.split(b"\n"), record.first))
    if record.end:
        lines += enumerate(record.end.split(b"\n"), record.last - record.end.count(b"\n"))
    quoted = [(number, clipped(line, width)) for number, line in lines]
    return Excerpt(quoted, record.role, group.count, group.record.first, group.latest, group.exact)


def clipped(line: bytes, width: int) -> str:
    text = line.decode()
    if len(text) <= width:
        return text
    end = width // 4
    return text[: width - end - len(CUT)] + CUT + text[-end:]


def abridged(lines: list[Line], room: int) -> list[Line]:
    """Return the first and the last line, and what fits of the causes and of both ends."""
    if sum(len(text) + 1 for _, text in lines) <= room:
        return lines
    kept = {0, len(lines) - 1}
    room -= sum(len(lines[index][1]) for index in kept)
    marked = [index for index, (_, text) in enumerate(lines) if _CAUSE.match(text)]
    # The deepest cause is the last, and the line after it says where it arose.
    causes = [*marked[::-1], *(index + 1 for index in marked[::-1] if index + 1 < len(lines))]
    forward = range(len(lines))
    for order, share, header in ((causes, 2, 20), (forward, 2, 0), (forward[::-1], 1, 0)):
        allowed = room // share
        for index in order:
            cost = 0 if index in kept else len(lines[index][1]) + 1 + header
            if cost > allowed:
                break
            kept.add(index)
            allowed, room = allowed - cost, room - cost
    return [lines[index] for index in sorted(kept)]


def rendered(parts: Iterable[tuple[list[Line], str]]) -> str:
    """Return the parts under headers with their notes. Neighbours without a note share one."""
    runs: list[tuple[list[Line], str, int]] = []  # The last is where a gap before it begins.
    for lines, note in parts:
        gap = 0
        for _, pairs in groupby(enumerate(lines), lambda pair: pair[1][0] - pair[0]):
            run = [line for _, line in pairs]
            if runs and not note and not runs[-1][1] and runs[-1][0][-1][0] + 1 == run[0][0]:
                runs[-1][0].extend(run)
            else:
                runs.append((run, note, gap))
            note, gap = "", run[-1][0] + 1
    out = []
    for run, note, gap in runs:
        if gap:
            out.append(f"[{line_span(gap, run[0][0] - 1)} left out]")
        out += [f"[{line_span(run[0][0], run[-1][0])}{note}]", *(text for _, text in run)]
    return "".join(f"{line}\n" for line in out)

"""The last lines of a log, with their repeats folded into the last occurrence."""

from collections import defaultdict
from collections.abc import Sequence

from agentctx.reading.logs.excerpts import Excerpt, clipped, excerpt_of
from agentctx.reading.logs.folding import Group, Tally
from agentctx.reading.logs.normalise import fingerprint

_HEADERS = 60  # What a fold costs: its own header, and one for the lines after it.
_BREAK = 16  # The header needed after a line that is taken from between two others.


def tail_of(
    lines: Sequence[bytes], total: int, tally: Tally, width: int
) -> tuple[list[Excerpt], set[Group]]:
    """Return the tail's excerpts in order, and their groups. A record partly in it comes whole."""
    first = total - len(lines) + 1
    plain = dict(enumerate(lines, first))
    records = {}
    for record, group in tally.recent:
        if record.last >= first:
            records[group] = record
            for number in range(max(record.first, first), record.last + 1):
                del plain[number]
    found = _folded(plain, max(width // 3, 120))
    for group, record in records.items():
        found.append(excerpt_of(group, record, width))
    return sorted(found, key=lambda excerpt: excerpt.lines[0][0]), set(records)


def _folded(plain: dict[int, bytes], width: int) -> list[Excerpt]:
    alike = defaultdict(list)
    for number, line in plain.items():
        # Bare numbers and brackets are data, not a message that repeats.
        alike[fingerprint(line) if line.lower() != line.upper() else number].append(number)
    found = []
    for numbers in alike.values():
        lines = [(number, clipped(plain[number], width)) for number in numbers]
        breaks = sum(number + 1 not in numbers for number in numbers[:-1])
        if sum(len(text) + 1 for _, text in lines[:-1]) > _HEADERS + breaks * _BREAK:
            found.append(Excerpt(lines[-1:], count=len(lines), earliest=numbers[0]))
        else:
            found += [Excerpt([line]) for line in lines]
    return found

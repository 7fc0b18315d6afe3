"""Chooses what to show when not everything fits, and says what was left out."""

from collections.abc import Iterable, Sequence

from agentctx.core.formats import plural
from agentctx.reading.logs.excerpts import Excerpt, Line, abridged, excerpt_of, rendered
from agentctx.reading.logs.folding import Tally
from agentctx.reading.logs.levels import Role
from agentctx.reading.logs.tails import tail_of
from agentctx.reading.pages import line_span

_FOOTER = 220  # Enough for the counts and line numbers of a very large log.
_SUMMARIES = 6
_SAMPLE = 60  # Lines in the range that the footer suggests.


class _Page:
    """The shown excerpts and the room left. Showing one again replaces it with a fuller form."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.shown: dict[Excerpt, list[Line]] = {}
        self._costs: dict[Excerpt, int] = {}
        self._bare_starts: set[int] = set()

    def show(self, excerpt: Excerpt, size: int, spare: int = 0) -> bool:
        lines = abridged(excerpt.lines, size)
        if len(lines) <= len(self.shown.get(excerpt, ())):
            return True
        single = len(excerpt.lines) == excerpt.count == 1
        if single and lines[0][0] + 1 in self._bare_starts:
            cost = len(lines[0][1]) + 1  # It joins the header of the next line.
        else:
            cost = len(rendered([(lines, excerpt.note)]))
            if single:  # Its header may yet grow from one line to a range.
                cost += len(str(lines[0][0])) + 2
        more = cost - self._costs.get(excerpt, 0)
        if more > self.room - spare:
            return False
        self.room -= more
        self.shown[excerpt], self._costs[excerpt] = lines, cost
        if single:
            self._bare_starts.add(lines[0][0])
        return True

    def fill(self, excerpts: Iterable[Excerpt], size: int, spare: int = 0) -> None:
        for excerpt in excerpts:
            if not self.show(excerpt, size, spare):
                break


def laid_out(tally: Tally, last_lines: Sequence[bytes], total: int, limit: int) -> str:
    width = max(limit // 8, 160)
    tail, in_tail = tail_of(last_lines, total, tally, width)
    everything = tail + [
        excerpt_of(group, group.record, width)
        for group in tally.groups(*tally.error_roles, Role.WARNING, Role.SUMMARY)
        if group not in in_tail
    ]
    everything.sort(key=lambda excerpt: excerpt.earliest)
    kinds = {"error": tally.error_roles, "warning": (Role.WARNING,), "summary": (Role.SUMMARY,)}
    errors, warnings, summaries = (
        [excerpt for excerpt in everything if excerpt.role in roles] for roles in kinds.values()
    )
    reserved = min(_FOOTER, limit // 3)
    shown = _chosen(limit - reserved, tail[::-1], summaries[::-1], errors, warnings)
    order = sorted(shown, key=lambda excerpt: excerpt.lines[0][0])
    text = rendered((shown[excerpt], excerpt.note) for excerpt in order)
    if sum(map(len, shown.values())) == total:
        return text
    missing = []
    for noun, excerpts in (("error", errors), ("warning", warnings)):
        count = tally.total(*kinds[noun]) - sum(each.count for each in excerpts if each in shown)
        places = [n for each in excerpts if each not in shown for n in (each.earliest, each.latest)]
        if count and (places := places + tally.forgotten(*kinds[noun])):
            missing.append((plural(count, noun), min(places), max(places)))
    return text + _footer(missing, shown, total, limit - len(text))


def _chosen(
    room: int,
    tail: list[Excerpt],
    summaries: list[Excerpt],
    errors: list[Excerpt],
    warnings: list[Excerpt],
) -> dict[Excerpt, list[Line]]:
    page, brief = _Page(room), room // 10
    fatal = [each for each in errors if each.role is Role.FATAL]
    ends = [*errors[:1], *fatal[:1], *sorted(errors, key=lambda each: each.latest)[-1:]]
    page.fill(summaries[:_SUMMARIES], brief, spare=room * 3 // 4)
    page.fill(tail[:1], brief)
    # However long the tail's lines are, half of the room waits for the first and last errors.
    page.fill(tail, brief, spare=room // 2)
    for size in (0, brief, room // 5):
        for excerpt in ends:
            page.show(excerpt, size)
    page.fill(tail, brief)
    for excerpt in ends:
        page.show(excerpt, 2 * room, spare=room // 3)
    page.fill(fatal, brief)
    page.fill(errors, brief)
    for excerpt in (*ends, *errors):
        # A record that cannot be shown whole is most likely a recursion, and its ends will do.
        if excerpt in page.shown:
            page.show(excerpt, 2 * room)
    if all(excerpt in page.shown for excerpt in errors):
        page.fill(summaries, brief, spare=page.room // 2)
        page.fill(warnings, brief)
    return page.shown


def _footer(
    missing: list[tuple[str, int, int]], shown: dict[Excerpt, list[Line]], total: int, room: int
) -> str:
    numbers = {number for lines in shown.values() for number, _ in lines}
    first = missing[0][1] if missing else min(set(range(1, len(numbers) + 2)) - numbers)
    last = min(first + _SAMPLE, total, *(number - 1 for number in numbers if number > first))
    remedy = f'lines="{first}-{last}"'
    named = "".join(f"{what} in {line_span(start, end)}, " for what, start, end in missing)
    rest = f"{total - len(numbers):,} of {total:,} lines"
    forms = (
        f"[Left out: {named}{rest}{' in all' if named else ''}. "
        f"Read a range with read_smart, {remedy}.]\n",
        f"[Left out: {rest}. Try read_smart, {remedy}.]\n",
        f"[More: read_smart, {remedy}]\n",
    )
    return next((form for form in forms if len(form) <= room), "")

"""The strategies that need one line at a time, and so work on a file of any size."""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from heapq import heappush, heappushpop
from itertools import islice
from typing import IO, NamedTuple

import webencodings

from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text_files import line_end, text_of
from agentctx.reading import pages
from agentctx.reading.binary import has_only_stray_nuls, is_binary
from agentctx.reading.pages import Page
from agentctx.reading.question import Question

LONGEST = 1 << 26  # Characters of one line that are looked at.
SNIFFED = 1 << 16
WINDOWS = 200
GZIP = b"\x1f\x8b"

Ranges = list[tuple[int, int | None]]


class Unreadable(AgentctxError):
    """The file is not text."""


def lines_in(file: IO[bytes]) -> Iterator[str]:
    """Yield a file's lines as an editor would number them, unpacking gzip."""
    file.seek(0)
    packed = file.read(2) == GZIP
    file.seek(0)
    try:
        source: IO[bytes] = io.BufferedReader(gzip.GzipFile(fileobj=file)) if packed else file
        # Truncating a log under its writer leaves NULs before its text.
        start = source.read(SNIFFED)
        after = text_of(start).lstrip("\0")
        if is_binary(start) and after and not has_only_stray_nuls(after):
            raise Unreadable("This is a binary file. Use a tool that knows its format.")
        opening, encoding = webencodings.decode(start, "utf-8")
        source.seek(0)
        end = line_end(opening.rstrip("\0"))[-1]
        text = io.TextIOWrapper(source, encoding.name, "replace", newline=end)
        try:
            while line := text.readline(LONGEST):
                rest = line
                while rest and not rest.endswith(end):
                    rest = text.readline(LONGEST)
                yield line.removesuffix("\n").removesuffix("\r").lstrip("\0\ufeff")
        finally:
            if not text.closed:
                text.detach()  # Or it would close the caller's file.
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise Unreadable(f"The gzip file is damaged ({error}). Unpack what you can.") from error


def ranges_of(text: str) -> tuple[Ranges, int]:
    """Return the ranges in "120-180", "7", "300-" or several with commas.

    Also returns how many characters of the first line to pass over, as in "7@26000".
    """
    skipped = re.search(r"@([0-9]{1,12})\s*$", text)
    text = text[: skipped.start()] if skipped else text
    found: Ranges = []
    for part in text.split(","):
        ends = re.fullmatch(r"\s*L?([0-9]{1,12})\s*(?:([-:\u2013])\s*L?([0-9]{0,12}))?\s*", part)
        start = int(ends[1]) if ends else 0
        end = (int(ends[3]) if ends[3] else None if ends[2] else start) if ends else 0
        if start < 1 or (end is not None and end < start):
            raise UsageError(f"{part[:40]!r} is not a range of lines such as 120-180, 7 or 300-.")
        found.append((start, end))
    return sorted(found, key=lambda each: each[0]), int(skipped[1]) if skipped else 0


class Stop(NamedTuple):
    line: int
    offset: int = 0


def ranged(
    lines: Iterable[str], ranges: Ranges, budget: int, skipped: int = 0
) -> tuple[Page, Stop | None]:
    """Return the lines that fit, and where to go on. Only a line too long by itself is cut."""
    page: Page = {}
    remaining, passed = iter(lines), 0
    for start, end in ranges:
        start, budget = max(start, passed + 1), max(1, budget - pages.HEADER)
        if end is not None and end < start:
            continue
        chosen = islice(remaining, start - 1 - passed, end and end - passed)
        for passed, whole in enumerate(chosen, start):
            line = whole if page else whole[skipped:]
            if len(line) >= budget and page:
                return page, Stop(passed)
            if len(line) > budget:
                return {passed: f"{line[:budget]} [...]"}, Stop(passed, skipped + budget)
            page[passed], budget = line, budget - len(line) - 1
    return page, None


def needles_of(question: Question) -> dict[str, float]:
    """Return what to look for in a lower-case line, with weights. The whole question is last."""
    asked = sorted(question.terms, key=lambda term: -question.terms[term])[:12]
    # A stem may end in a letter that the word lacks: "empti" for "empty".
    needles = {t.removesuffix("i") if len(t) > 3 else t: question.terms[t] for t in asked}
    needles |= dict.fromkeys(question.numbers, 6.0)
    return needles | {question.title.lower()[:200]: sum(needles.values()) + 1}


def grep_window(
    lines: Iterable[str], question: Question, context: int, budget: int
) -> tuple[Page, int, int]:
    """Return the lines with most of the question's words, and those around them.

    Also returns how many lines match without being shown, and how many there are.
    """
    literal, needles = question.title.lower()[:200], needles_of(question)
    anywhere = re.compile("|".join(map(re.escape, needles))).search
    before: deque[str] = deque(maxlen=context)
    best: list[tuple[float, int, Page]] = []
    following: list[Page] = []
    matches = number = 0
    for number, line in enumerate(lines, 1):
        if following:
            following = [each for each in following if number <= next(iter(each)) + context]
            for each in following:
                each[number] = pages.narrowed(line, width=300)
        if found := anywhere(lowered := line.lower()):
            matches += 1
            present = [needle for needle in needles if needle in lowered]
            score = sum(needles[needle] for needle in present)
            if len(best) < WINDOWS or score > best[0][0]:
                place = lowered.find(literal) if literal in present else found.start()
                window = {number: pages.narrowed(line, place, 1000)}
                for n, earlier in enumerate(before, number - len(before)):
                    window[n] = pages.narrowed(earlier, width=300)
                (heappush if len(best) < WINDOWS else heappushpop)(best, (score, -number, window))
                following.append(window)
        before.append(line)
    page: Page = {}
    top = max((score for score, _, _ in best), default=0)
    for score, negated, window in sorted(best, reverse=True, key=lambda each: each[:2]):
        cost = pages.HEADER + sum(len(text) + 1 for n, text in window.items() if n not in page)
        if page and (cost > budget or score < top / 3):
            break
        page = window | page | {-negated: window[-negated]}
        budget, matches = budget - cost, matches - 1
    return page, matches, number

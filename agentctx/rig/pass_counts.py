"""Reads a test runner's summary, as its exit code is also 0 if the tests skip or end it early."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_UNLOADED = re.compile(
    r"_FailedTest|ERROR collecting|during collection|suite failed to run|\[(?:build|setup) failed\]"
)
_GO_PACKAGE = re.compile(r"^(?:ok  |FAIL)\t\S+(?:\t(?:[\d.]+s|\(cached\))| \[\w+ failed\]).*", re.M)


class PassCounts(NamedTuple):
    ran: int  # Without those that were skipped.
    partial: bool  # Some tests could not be loaded, so there may be more.
    packages: int = 0  # That ran tests. Without -v, Go tells no more than that.


def parse_counts(output: str) -> PassCounts | None:
    """Return the sum of all test runners' summaries in the output, or None if it has none."""
    text = _COLOUR.sub("", output)
    readers = _unittest, _pytest, _jest, _cargo, _go
    if not (counts := [count for reader in readers for count in reader(text)]):
        return None
    return PassCounts(max(0, sum(counts)), bool(_UNLOADED.search(text)), _go_packages(text))


def shortfall(expected: PassCounts | None, found: PassCounts | None) -> str:
    """Return how the run fell short of the expected number of tests, or an empty string.

    Skips are not compared: tests that could not be loaded at first may be rightly skipped.
    """
    if expected is None:
        return ""
    if found is None:
        return "the check ended without its test runner's summary"
    if 0 < found.packages < expected.packages:
        return f"only {found.packages} of {expected.packages} packages ran their tests"
    least = max(0 if found.packages else 1, expected.ran)
    return f"only {found.ran} of {least} tests ran unskipped" if found.ran < least else ""


def _unittest(text: str) -> Iterator[int]:
    for ran, outcome in re.findall(r"^Ran (\d{1,9}) tests? in \S+\s+(.*)", text, re.M):
        yield int(ran) - sum(map(int, re.findall(r"skipped=(\d{1,9})", outcome)))


def _pytest(text: str) -> Iterator[int]:
    lines = re.findall(r"^=* ?((?:\d+ [a-z ]+,? )+|no tests ran )in [\d.]+ ?s", text, re.M)
    # A failed test's captured output may hold the summary of a run of its own.
    for line in lines[-1:] if "- Captured std" in text else lines:
        yield _sum(line, "passed|failed|error")
    if lines:  # These are counted beside the test that they belong to.
        yield -len(re.findall(r"^(?:_+ ERROR at teardown of |SUBFAIL)", text, re.M))


def _jest(text: str) -> Iterator[int]:
    """Yield the counts of Jest, and of Vitest, whose summary lacks only the colon."""
    for line in re.findall(r"^ *Tests:? +(\d+ (?:passed|failed|skipped|todo|total).*)", text, re.M):
        yield _sum(line, "passed|failed")


def _cargo(text: str) -> Iterator[int]:
    for line in re.findall(r"^test result: .*", text, re.M):
        yield _sum(line, "passed|failed")


def _go(text: str) -> Iterator[int]:
    """Yield Go's count without subtests. A test's own output may stand before its verdict."""
    if _GO_PACKAGE.search(text):
        yield len(re.findall(r"--- (?:PASS|FAIL): [^\s/]+ \(", text)) if _is_verbose(text) else 0


def _go_packages(text: str) -> int:
    lines = () if _is_verbose(text) else _GO_PACKAGE.findall(text)
    return sum(not line.endswith(("failed]", "[no tests to run]")) for line in lines)


def _is_verbose(text: str) -> bool:
    return "=== RUN " in text


def _sum(line: str, outcomes: str) -> int:
    return sum(map(int, re.findall(rf"(\d{{1,9}}) (?:{outcomes})", line)))

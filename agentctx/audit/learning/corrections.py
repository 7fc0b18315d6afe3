"""Finds where a command failed, and running it differently got rid of the error."""

from collections.abc import Iterator
from typing import NamedTuple

from agentctx.audit.learning import command_diff
from agentctx.audit.learning.attempts import Attempt, attempts
from agentctx.audit.learning.command_diff import Change
from agentctx.audit.learning.runs import Line
from agentctx.core.events import UNEXPLAINED
from agentctx.store.timelines import Timeline

VERSION = 3  # Raise this whenever the same events would give other corrections.
REACH = 8  # Commands and edits from a failure to its remedy.


class Correction(NamedTuple):
    program: str
    heading: str
    changes: tuple[Change, ...]
    isolated: bool  # The changes are all that differed, and nothing happened in between.
    worked: bool  # Else the retry failed for another reason.
    errors: frozenset[int]  # Those that went.
    at: int
    failed: str
    retry: str
    failures: int
    tokens: int  # Billed for the requests that made the failed calls.


def find_corrections(timeline: Timeline) -> Iterator[Correction]:
    """Yield each retry that worked through its changes alone, or after which an error was gone."""
    failures: list[tuple[int, Attempt]] = []
    disturbed = -1  # Where something last happened that may have mended a failure.
    for position, attempt in enumerate(attempts(timeline)):
        if attempt is None:
            disturbed = position
            continue
        failures = [(at, each) for at, each in failures if position - at <= REACH]
        if not (failures or attempt.failed) or ((line := attempt.line) and not line.runs):
            continue
        if line and attempt.ended and not _is_repeat(line, failures):
            found = {
                at: c for at, each in failures if (c := _compare(each, attempt, at > disturbed))
            }
            if found:
                best = max(found.values(), key=lambda each: each.isolated)
                yield best._replace(
                    failures=len(found), tokens=sum(c.tokens for c in found.values())
                )
            failures = [(at, each) for at, each in failures if at not in found]
        if line and attempt.failed:
            failures.append((position, attempt))
        else:
            disturbed = position


def _is_repeat(line: Line, failures: list[tuple[int, Attempt]]) -> bool:
    """Return whether the same runs have just failed, so that they fail and work by chance."""
    return any(each.line and each.line.runs == line.runs for _, each in failures)


def _compare(failure: Attempt, retry: Attempt, undisturbed: bool) -> Correction | None:
    before, after = failure.line, retry.line
    if not before or not after:
        return None
    if after.hides_status and not (failure.errors and after.filters <= before.filters):
        return None  # Neither the status nor the output would show the same failure.
    gone = failure.errors - {UNEXPLAINED} - (retry.errors if retry.failed else frozenset())
    changed = [
        (old, difference)
        for new in after.runs
        for old in before.runs
        if new not in before.runs
        and (difference := command_diff.difference(old, new, retry.checkout))
    ]
    if not changed:
        return None
    old, (changes, _) = max(changed, key=lambda pair: pair[1].same_work)
    # In a list, any run may be the one that failed, or may have mended the next.
    kept = {run for run, each in changed if each.same_work and each.changes == changes}
    is_whole = kept | set(after.runs) >= set(before.runs) and len(after.runs) == len(before.runs)
    isolated, worked = undisturbed and is_whole, not retry.failed
    if not (gone or (isolated and worked)):
        return None
    return Correction(
        *(old.program, old.heading, changes, isolated, worked, gone, retry.call.at),
        *(failure.call.command, retry.call.command, 1, failure.tokens),
    )

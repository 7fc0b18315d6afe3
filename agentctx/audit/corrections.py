"""Finds where an agent ran a command, failed, and got it to work by running it differently."""

from collections.abc import Iterator
from typing import NamedTuple

from agentctx.audit import command_diff
from agentctx.audit.command_diff import Difference, Run
from agentctx.core.events import Call, Item, Request
from agentctx.store.timelines import Timeline

VERSION = 2  # Raise this whenever the same events would give other corrections.
REACH = 8  # Calls from a failure to its remedy.

# Commands that look around, and so cannot have mended anything.
_READ_ONLY = {"echo", "which", "type", "env", "printenv", "whoami", "file", "stat"}
_READ_ONLY |= {f"git {verb}" for verb in ("status", "diff", "log", "show", "rev-parse")}


class Correction(NamedTuple):
    difference: Difference
    at: int
    failed: str
    worked: str
    failures: int
    tokens: int  # Billed for the requests that made the failed calls.


class _Failure(NamedTuple):
    position: int
    call: Call
    run: Run
    tokens: int


def find_corrections(timeline: Timeline) -> Iterator[Correction]:
    """Yield each correction, but none where an edit, an install or the user may have helped."""
    failures: list[_Failure] = []
    steps = list(_steps(timeline))
    for position, (call, tokens) in enumerate(steps):
        if call is None or call.kind in ("edit", "agent", "mcp", "poll"):
            failures = []
            continue
        if call.kind != "shell" or call.id not in timeline.results:
            continue
        failed = timeline.failed(call)
        edits = any(target.action == "edit" for target in call.targets)
        if not (failed or failures) or (timeline.names.get(call.id) in _READ_ONLY and not edits):
            continue
        run = command_diff.parse(call.command, call.cwd, timeline.checkout)
        if run and failed:
            failures.append(_Failure(position, call, run, tokens))
            continue
        following = steps[position + 1][0] if position + 1 < len(steps) else None
        if run and not (following and following.kind == "poll"):  # Else it had not ended yet.
            near = [each for each in failures if position - each.position <= REACH]
            yield from _correction(near, call, run, timeline.checkout)
        failures = []


def _correction(
    failures: list[_Failure], call: Call, run: Run, checkout: str
) -> Iterator[Correction]:
    if any(each.run == run for each in failures):  # It fails and works by chance.
        return
    compared = ((each, command_diff.difference(each.run, run, checkout)) for each in failures)
    if found := [(each, difference) for each, difference in compared if difference]:
        (first, difference), tokens = found[0], sum(each.tokens for each, _ in found)
        yield Correction(difference, call.at, first.call.command, call.command, len(found), tokens)


def _steps(timeline: Timeline) -> Iterator[tuple[Call | None, int]]:
    """Yield each call with its share of its request's tokens, and None where the user spoke."""
    turns: list[tuple[int, list[Call | None]]] = [(0, [])]
    for event in timeline.events:
        if isinstance(event, Request):
            turns.append((event.context + event.output, []))
        elif isinstance(event, Call):
            turns[-1][1].append(event)
        elif isinstance(event, Item) and event.kind == "prompt":
            turns.append((0, [None]))
    for tokens, calls in turns:
        yield from ((call, tokens // len(calls)) for call in calls)

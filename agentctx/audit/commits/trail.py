"""What one session did that git may know of: its edits, its commit calls and its pull requests.

A trail depends on the transcript alone, so it is stored with the session's summary.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from msgspec import Struct

from agentctx.audit import call_analysis
from agentctx.audit.sessions import Replayed, Thread
from agentctx.core import clock, shell
from agentctx.core.events import Call, Item
from agentctx.core.shell_syntax import pipelines
from agentctx.core.totals import add_up
from agentctx.store.timelines import Timeline

_COMMITS = re.compile(r"\bgit(?: +-[Cc] +\S+| +--[\w=-]+)* +(?:commit|revert)(?![\w-])")
_DISCARDS = re.compile(r"\bgit +(?:reset|checkout|restore) ")
_OPENS = re.compile(r"\b(?:gh +pr|glab +mr) +create\b")


class Touch(Struct, array_like=True, gc=False):
    at: int
    path: str


class CommitCall(Struct, array_like=True, gc=False):
    """A command that may have made commits, and the time in which it ran."""

    start: int
    end: int
    cwd: str
    printed: list[str]  # Short ids.
    is_commit: bool  # It names `git commit`, and is not only some script that printed an id.
    amends: bool


class Stretch(Struct, array_like=True):
    """Requests in a row that serve the same end. Only the last of them edits or commits."""

    at: int
    thread: int  # 0 is the main one.
    prompt: int  # How many the user had sent.
    branch: str
    keys: list[int] = []
    usage: list[int] = []
    edits: list[Touch] = []
    calls: list[CommitCall] = []
    reads: list[Touch] = []


class Opened(Struct, array_like=True, gc=False):
    """A pull request that the session opened."""

    at: int
    name: str  # As "shop#12".
    branch: str


class Trail(Struct, array_like=True):
    checkouts: list[str] = []  # Of each thread.
    stretches: list[Stretch] = []  # In order of time.
    opened: list[Opened] = []
    discards: list[Touch] = []  # Files and folders whose uncommitted changes were thrown away.
    branches: list[tuple[str, str]] = []  # The branch that git printed beside each short id.


def trail_of(replayed: Replayed) -> Trail:
    main = (event for t in replayed.threads if t.timeline.main for event in t.timeline.events)
    prompts = sorted(e.at for e in main if isinstance(e, Item) and e.kind == "prompt")
    trail = Trail([thread.timeline.checkout for thread in replayed.threads])
    for index, thread in enumerate(replayed.threads):
        trail.stretches += _stretches(thread, index, prompts)
        trail.opened += _opened(thread)
        trail.discards += _discards(thread.timeline)
        trail.branches += (e for result in thread.timeline.results.values() for e in result.commits)
    trail.stretches.sort(key=lambda stretch: (stretch.at, stretch.thread))
    return trail


def _stretches(thread: Thread, index: int, prompts: list[int]) -> Iterator[Stretch]:
    timeline, last = thread.timeline, None
    times = sorted({event.at for event in timeline.events})
    for step in thread.costs.steps:
        request = step.request
        prompt = bisect_right(prompts, request.at)
        place = prompt, request.branch, request.at // clock.BUCKET
        if not last or last.edits or last.calls or place != _place(last):
            yield (last := Stretch(request.at, index, prompt, request.branch))
        last.keys.append(request.key)
        last.usage = list(add_up([last.usage, step.usage] if last.usage else [step.usage]))
        _add_calls(last, step.calls, timeline, times)
    if not last:  # Its agent records no usage.
        for call in timeline.calls.values():
            stretch = Stretch(call.at, index, bisect_right(prompts, call.at), "")
            _add_calls(stretch, [call], timeline, times)
            if stretch.edits or stretch.calls:
                yield stretch


def _place(stretch: Stretch) -> tuple[int, str, int]:
    return stretch.prompt, stretch.branch, stretch.at // clock.BUCKET


def _add_calls(stretch: Stretch, calls: list[Call], timeline: Timeline, times: list[int]) -> None:
    for call in calls:
        stretch.edits += (Touch(call.at, path) for path in call_analysis.edited(call, timeline))
        read = {target.path for target in call_analysis.read(call, timeline)}
        stretch.reads += (Touch(call.at, path) for path in sorted(read))
        if call.kind in ("read", "search") or not (result := timeline.results.get(call.id)):
            continue
        is_commit = "git" in call.command and bool(_COMMITS.search(call.command))
        if is_commit or result.commits:
            start, end = call.at, result.at
            if end <= start:  # The agent gives both one time, so the events around it must do.
                start = times[max(0, bisect_left(times, start) - 1)]
                end = times[min(len(times) - 1, bisect_right(times, call.at))]
            printed, amends = [id for _, id in result.commits], "--amend" in call.command
            stretch.calls.append(CommitCall(start, end, call.cwd, printed, is_commit, amends))


def _discards(timeline: Timeline) -> Iterator[Touch]:
    for call in timeline.calls.values():
        if "git" not in call.command or not _DISCARDS.search(call.command) or timeline.failed(call):
            continue
        cwd = call.cwd
        for first, *_ in pipelines(call.command):
            if first.program == "cd" and first.args:
                cwd = shell.locate(first.args[-1], cwd)
            elif first.program == "git" and first.args[:1] in (["commit"], ["stash"]):
                break  # The changes were saved first.
            elif first.program == "git":
                yield from (Touch(call.at, shell.locate(each, cwd)) for each in _reset(first.args))


def _reset(args: list[str]) -> list[str]:
    """Return the paths that git, given these arguments, puts back as they were committed."""
    match args:
        case ["reset", *rest] if "--hard" in rest:
            return ["."]
        case ["checkout", "--", *paths] | ["checkout", "HEAD", "--", *paths]:
            return paths
        case ["checkout", "."]:
            return ["."]
        case ["restore", *paths] if not any(each.startswith("-") for each in paths if each != "--"):
            return paths
    return []


def _opened(thread: Thread) -> Iterator[Opened]:
    """Yield the pull requests, each with the branch that the thread was last known to be on."""
    timeline = thread.timeline
    named = [(marker.at, marker.label) for marker in timeline.markers if marker.kind == "pull"]
    branches: list[tuple[int, str]] = []
    recorded = ""
    for step in thread.costs.steps:
        if step.request.branch != recorded:
            branches.append((step.request.at, recorded := step.request.branch))
        for call in step.calls:
            if result := timeline.results.get(call.id):
                branches += ((call.at, branch) for branch, _ in result.commits)
                if result.pull and _OPENS.search(call.command):
                    named.append((result.at, result.pull))
    for at, name in named:
        yield Opened(
            at, name, next((each for since, each in reversed(branches) if since <= at), "")
        )

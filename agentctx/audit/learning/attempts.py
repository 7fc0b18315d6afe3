"""A thread's shell commands, each with how it ended."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from agentctx.audit.learning import runs
from agentctx.core.events import Call, Item, Request, Result
from agentctx.store.timelines import Timeline


@dataclass
class Attempt:
    call: Call
    checkout: str
    tokens: int  # Its share of what its request was billed.
    results: list[Result] = field(default_factory=list)  # Its own, and then those of its polls.
    ended: bool = True

    @cached_property
    def line(self) -> runs.Line | None:
        return runs.parse(self.call.command, self.call.cwd, self.checkout)

    @property
    def errors(self) -> frozenset[int]:
        return frozenset(error for result in self.results for error in result.errors)

    @property
    def failed(self) -> bool:
        """Return whether a run failed. Where the status is hidden, the output has to show it."""
        if not (self.results[-1].failed or self.errors):
            return False
        if not self.line or not self.line.hides_status:
            return self.results[-1].failed
        return bool(self.errors or not self.line.filters)  # Else it may be grep, finding nothing.


def attempts(timeline: Timeline) -> list[Attempt | None]:
    """Return the shell commands in order, and None wherever an edit or the user came between."""
    found: list[Attempt | None] = []
    latest: dict[str, Attempt] = {}
    # An agent that gives the status of a success gives none for a command that is still running.
    gives_status = any(result.exit_code == 0 for result in timeline.results.values())
    for call, tokens in _calls(timeline):
        if call is None or call.kind in ("edit", "agent", "mcp"):
            found.append(None)
        elif (result := timeline.results.get(call.id)) and call.kind in ("shell", "poll"):
            if any(target.action == "edit" for target in call.targets):
                found.append(None)
            if call.kind == "shell":
                latest[call.command] = latest[""] = Attempt(call, timeline.checkout, tokens)
                found.append(latest[""])
            if attempt := latest.get(call.command):
                attempt.results.append(result)
                is_told = result.failed or result.exit_code is not None
                attempt.ended = is_told or (call.kind == "shell" and not gives_status)
    return found


def _calls(timeline: Timeline) -> Iterator[tuple[Call | None, int]]:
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

"""Adds up a session's requests by prompt, skill, subagent and tool."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from agentctx.api.units import Unit
from agentctx.audit.selection import EVERYTHING, Selection
from agentctx.audit.units.attribution import UNNAMED, Asked, Step, steps
from agentctx.core.events import Request
from agentctx.core.prices import PriceTable
from agentctx.core.totals import Totals, add_up
from agentctx.store.timelines import Timeline


class Prompt(NamedTuple):
    """A prompt that led to requests, with all that it and the subagents that it started cost."""

    number: int  # From 1, within the whole session.
    at: int
    thread: str
    subagents: int
    totals: Totals


class Used(NamedTuple):
    uses: int
    totals: Totals


class Units(NamedTuple):
    prompts: list[Prompt]  # In their order.
    named: dict[Unit, dict[str, Used]]  # The skills, the kinds of subagent and the tools.


_Billed = list[tuple[Step, Totals]]
# The names that a step is divided among, each with what tells one use of it from another.
_SERVED: dict[Unit, Callable[[Step], list[tuple[str, Hashable]]]] = {
    "skill": lambda step: [(step.skill, step.prompt)] if step.skill else [],
    "subagent": lambda step: [(step.subagent, step.thread)] if step.subagent else [],
    "tool": lambda step: [(call.tool or UNNAMED, (step.thread, call.id)) for call in step.calls],
}


def units_of(
    threads: list[Timeline], agent: str, prices: PriceTable, selection: Selection = EVERYTHING
) -> Units:
    """Return what a session's units cost within the selection."""
    every = steps(threads, agent)
    billed = [
        (step, _billed(step.request, prices))
        for step in every
        if selection.holds(step.request.at, step.request)
    ]
    asked = sorted({step.prompt for step in every if step.prompt})
    return Units(list(_prompts(asked, billed)), {unit: _named(unit, billed) for unit in _SERVED})


def _prompts(asked: list[Asked], billed: _Billed) -> Iterator[Prompt]:
    served: defaultdict[Asked | None, _Billed] = defaultdict(list)
    for step, totals in billed:
        served[step.prompt].append((step, totals))
    for number, each in enumerate(asked, 1):
        if own := served[each]:
            subagents = len({step.thread for step, _ in own if step.subagent})
            yield Prompt(number, *each, subagents, add_up(totals for _, totals in own))


def _named(unit: Unit, billed: _Billed) -> dict[str, Used]:
    parts: defaultdict[str, list[Totals]] = defaultdict(list)
    uses: defaultdict[str, set[Hashable]] = defaultdict(set)
    for step, totals in billed:
        if served := _SERVED[unit](step):
            for (name, use), share in zip(served, _shares(totals, len(served)), strict=True):
                parts[name].append(share)
                uses[name].add(use)
    return {name: Used(len(uses[name]), add_up(parts[name])) for name in parts}


def _billed(request: Request, prices: PriceTable) -> Totals:
    rates = prices.rates(request)
    return Totals(
        *(1, request.input, request.cache_read, request.cache_write, request.cache_write_1h),
        *(request.output, rates.cost(request) if rates else 0, int(not rates)),
    )


def _shares(whole: Totals, number: int) -> list[Totals]:
    """Divide each field evenly, in whole numbers. The first share gets the request itself."""
    if number == 1:
        return [whole]
    return [
        Totals(*((amount + spare) // number for amount in whole))
        for spare in reversed(range(number))
    ]

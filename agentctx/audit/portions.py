"""Splits a session's totals and ledger by day and model, so that any choice of those adds up."""

from collections import defaultdict
from datetime import tzinfo
from typing import NamedTuple

from agentctx.audit import ledger, tally
from agentctx.audit.selection import Selection
from agentctx.audit.sessions import Replayed, Thread
from agentctx.audit.stats import SessionStats
from agentctx.core import clock
from agentctx.core.prices import PriceTable
from agentctx.core.totals import add_up


class Key(NamedTuple):
    day: str | None  # None outside the selection.
    model: str | None  # None for a day of work without a recorded request.


def portions(
    whole: Replayed, selection: Selection, prices: PriceTable, zone: tzinfo
) -> dict[Key, SessionStats]:
    """Return the usage and the ledger of each portion. `whole` has every request selected."""
    found: defaultdict[Key, SessionStats] = defaultdict(SessionStats)
    for thread in whole.threads:
        groups: defaultdict[Key, list[ledger.RequestCost]] = defaultdict(list)
        for step in thread.costs.steps:
            request = step.request
            day = day_of(request.at, zone) if selection.holds(request.at, request) else None
            groups[Key(day, request.model)].append(step)
        for key, steps in groups.items():
            stats = found[key]
            stats.usage = list(add_up([stats.usage, *(step.usage for step in steps)]))
            is_all = len(groups) == 1
            tally.enter_ledger(stats, thread if is_all else _only(steps, thread, whole, prices))
    for day in sorted(_days_at_work(whole, selection, zone) - {key.day for key in found}):
        found[Key(day, None)] = SessionStats()
    return found


def _only(
    steps: list[ledger.RequestCost], thread: Thread, whole: Replayed, prices: PriceTable
) -> Thread:
    """Return the thread replayed with just these requests selected."""
    chosen = Selection(requests=frozenset(step.request.key for step in steps))
    timeline, analysis, project = thread.timeline, thread.analysis, whole.session.project
    return Thread(timeline, analysis, ledger.replay(timeline, analysis, project, prices, chosen))


def _days_at_work(whole: Replayed, selection: Selection, zone: tzinfo) -> set[str]:
    """Return the days on which an audit counts the session even if it made no request."""
    times = [call.at for each in whole.threads for call in tally.selected_calls(each, selection)]
    if not whole.session.metered:
        events = (event for thread in whole.threads for event in thread.timeline.events)
        times += (event.at for event in events if selection.holds(event.at, None))
    return {day_of(at, zone) for at in times}


def day_of(at: int, zone: tzinfo) -> str:
    return clock.local(at, zone).date().isoformat()

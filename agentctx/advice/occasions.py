"""The guard's rule: when a fresh start would clearly cost less than going on, and both prices."""

from collections.abc import Iterator, Sequence
from functools import reduce
from statistics import median
from typing import NamedTuple

from agentctx.api.guard import Occasion
from agentctx.audit import cache, call_analysis
from agentctx.audit.alerts.spend import requests_of
from agentctx.audit.whatif import habits
from agentctx.audit.whatif.course import Course, Thread
from agentctx.audit.whatif.cuts import LOW_END
from agentctx.audit.whatif.replay import CALL
from agentctx.audit.whatif.tracing import USUAL_STARTUP, is_commit
from agentctx.core.agent_traits import Agent, ResetCost
from agentctx.core.clock import MINUTE
from agentctx.core.events import Call, Item, Request
from agentctx.core.prices import PriceTable
from agentctx.core.rates import STAND_IN, Rates
from agentctx.core.totals import dollars
from agentctx.store.timelines import Timeline

USUAL_REQUESTS = 30  # After a prompt that is not a session's first.
MOST_REQUESTS = 100  # Beyond these, the session would have been compacted or ended anyway.
CLEARLY = 0.4  # A fresh start may cost this share of going on, at most.


class Outlook(NamedTuple):
    """What a fresh start costs this user, and for how many requests a session usually goes on."""

    cost: ResetCost
    requests: int
    is_measured: bool


class Pause(NamedTuple):
    """A session that waits for a prompt, with a cold cache or with its work committed."""

    last: Request
    now: int
    startup: int
    lifetime: int  # Of the cache, or 0 where the provider promises none.
    caches: bool
    is_cold: bool
    after_commit: bool


def outlook(agent: Agent, courses: Sequence[Course]) -> Outlook:
    """Return the outlook that these sessions show. They are oldest first."""
    threads = [thread for course in courses for thread in course.threads]
    compactions = [each for thread in threads for each in thread.compactions]
    orientations = [course.orientation for course in courses if course.orientation]
    cost = habits.measure(agent, compactions, orientations).fresh_start
    # One figure for each session, or the longest would speak for all.
    left = [median(found) for each in threads if each.main and (found := [*_requests_left(each)])]
    if len(left) < habits.FEW:
        return Outlook(cost, USUAL_REQUESTS, False)
    return Outlook(cost, min(round(median(left)), MOST_REQUESTS), True)


def _requests_left(thread: Thread) -> Iterator[int]:
    """Yield the requests from each later prompt to the next compaction or the end."""
    ends = [*(each.turn for each in thread.compactions), len(thread.turns)]
    for prompt in thread.prompts[1:]:
        yield next(end for end in ends if end > prompt.turn) - prompt.turn


def pause(timeline: Timeline, now: int) -> Pause | None:
    """Return the main thread's pause, if it is one at which a fresh start may pay."""
    turns = [each for each in requests_of([timeline]) if not each.purpose and each.context]
    if not turns:
        return None
    last, marks = turns[-1], [event for event in timeline.events if isinstance(event, Item)]
    if any(mark.kind == "compaction" and mark.at >= last.at for mark in marks):
        return None
    lifetime = reduce(lambda before, turn: cache.ttl_after(turn, before), turns, 0)
    caches = any(turn.cache_read or turn.cache_write for turn in turns)
    is_cold = caches and now - last.at > (lifetime or cache.LONG_TTL)
    if not ((after_commit := _is_committed(timeline)) or is_cold):
        return None
    # The first request may also hold a parent's history or a long prompt.
    is_fork = any(mark.kind == "inherited" for mark in marks)
    startup = min(turns[0].context, USUAL_STARTUP if is_fork else 3 * USUAL_STARTUP)
    return Pause(last, now, startup, lifetime, caches, is_cold, after_commit)


def _is_committed(timeline: Timeline) -> bool:
    """Return whether the work for the last prompt is over, and no edit followed its commit."""
    committed = is_working = is_prompted = False
    for event in timeline.events:
        if isinstance(event, Item) and event.kind == "prompt":
            is_prompted = not is_working  # What is typed while the agent works begins nothing new.
        elif isinstance(event, Request) and not event.purpose:
            committed, is_working, is_prompted = committed and not is_prompted, False, False
        elif isinstance(event, Call):
            is_working = True
            if is_commit(event) and not timeline.failed(event):
                committed = True
            elif call_analysis.edited(event, timeline):
                committed = False
    return committed and not is_working


def occasion(pause: Pause, outlook: Outlook, prices: PriceTable, min_usd: float) -> Occasion | None:
    """Return both prices, if a fresh start saves much, and something with triple the reading."""
    last, context = pause.last, pause.last.context
    write, read = _rates(pause, prices, context)
    rewrite = context * write if pause.is_cold else None
    going_on = (rewrite or context * read) + (outlook.requests - 1) * context * read
    fresh, at_most = (_fresh(pause, outlook, prices, times) for times in (1, LOW_END))
    if fresh > CLEARLY * going_on or at_most >= going_on or dollars(going_on - fresh) < min_usd:
        return None
    return {
        "after_commit": pause.after_commit,
        "context": context,
        "idle_minutes": (pause.now - last.at) // MINUTE,
        "rewrite_usd": None if rewrite is None else dollars(rewrite),
        "expiry_is_known": bool(pause.lifetime),
        "requests": outlook.requests,
        "requests_are_measured": outlook.is_measured,
        "going_on_usd": dollars(going_on),
        "fresh_usd": dollars(fresh),
        "is_priced": prices.rates(last) is not None,
    }


def _fresh(pause: Pause, outlook: Outlook, prices: PriceTable, times: int) -> int:
    """Return the cost of the handoff and the reading, and of carrying both from then on."""
    cost = outlook.cost
    reading = times * cost.reread
    size = pause.startup + cost.kept + reading
    write, read = _rates(pause, prices, size)
    cached = 0 if pause.is_cold else cost.cached * pause.startup
    step = (size - reading / 2) * read + CALL * _listed(pause, prices, size).output
    first = cached * read + (size - cached) * write
    return round(first + times * cost.requests * step + (outlook.requests - 1) * size * read)


def _rates(pause: Pause, prices: PriceTable, size: int) -> tuple[int, int]:
    """Return the price of a token in a context of this size: when it is new, and when carried."""
    rates = _listed(pause, prices, size)
    if not pause.lifetime:
        return rates.input, rates.cache_read if pause.caches else rates.input
    hourly = pause.lifetime == cache.LONG_TTL
    return rates.cache_write_1h if hourly else rates.cache_write, rates.cache_read


def _listed(pause: Pause, prices: PriceTable, size: int) -> Rates:
    return prices.rates_for(pause.last.model, pause.last.tier, pause.now, size) or STAND_IN

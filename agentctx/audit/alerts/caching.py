"""A cache that is about to expire, and one that keeps breaking."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce

from agentctx.audit import cache
from agentctx.audit.alerts.spend import assumption, requests_of
from agentctx.core.agents import ASKING
from agentctx.core.clock import MINUTE
from agentctx.core.events import Call, Item, Request, Result
from agentctx.core.formats import count, money, session_name
from agentctx.core.prices import PriceTable
from agentctx.core.rates import STAND_IN, Rates
from agentctx.core.settings import Alerts
from agentctx.core.totals import dollars
from agentctx.store.alerts import Alert
from agentctx.store.timelines import Timeline

NOTICE = {cache.SHORT_TTL: MINUTE, cache.OPENAI_TTL: 5 * MINUTE, cache.LONG_TTL: 5 * MINUTE}


def expiry(timelines: list[Timeline], wanted: Alerts, prices: PriceTable) -> Alert | None:
    """Return an alert, due in the future, that an idle session's cache will expire.

    Only caches that are written have a lifetime that can be known.
    """
    main = [timeline for timeline in timelines if timeline.main]
    turns = [request for request in requests_of(main) if not request.purpose]
    ttl = reduce(lambda before, request: cache.ttl_after(request, before), turns, 0)
    if not ttl:
        return None
    last = turns[-1]
    if not _is_idle(main[0], last, due := last.at + ttl - NOTICE[ttl]):
        return None
    rates, once = prices.rates(last) or STAND_IN, last.single_pass()
    if not (cached := once.cache_read + once.cache_write):
        return None
    cold, warm = dollars(cached * _write_rate(rates, ttl)), dollars(cached * rates.cache_read)
    if cold <= warm or cold - warm < wanted.expiry.min_usd:
        return None
    return Alert(
        "expiry",
        str(last.key),
        due,
        last.at + ttl,
        f"Cache about to expire: resuming cold costs about {money(cold)}",
        f"Its {count(cached)} tokens cost {money(warm)} to read for up to "
        f"{NOTICE[ttl] // MINUTE} min more. Reply or /compact now, or start afresh later with "
        f"`agentctx handoff {session_name(main[0].native, None)}`.{assumption([last], prices)}",
    )


def storm(timelines: list[Timeline], wanted: Alerts, prices: PriceTable) -> Alert | None:
    breaks = sorted(each for timeline in timelines for each in _breaks(timeline, prices))
    if not breaks:
        return None
    window, at = wanted.storm.minutes * MINUTE, breaks[-1][0]
    recent = [each for when, each in breaks if at - when <= window]
    usd = dollars(sum(each.extra for each in recent))
    if len(recent) < wanted.storm.breaks or usd < wanted.storm.min_usd:
        return None
    began = at
    for when, _ in reversed(breaks):
        if began - when <= window:
            began = when
    cause = Counter(each.cause for each in recent).most_common(1)[0][0]
    return Alert(
        "storm",
        str(began),
        at,
        at + window,
        f"Cache broke {len(recent)} times in {wanted.storm.minutes} min: about {money(usd)} extra",
        f"Commonest cause: {cause}. Keep the model and the MCP servers as they are, or /compact "
        f"so that each break costs less.{assumption(requests_of(timelines), prices)}",
    )


def _write_rate(rates: Rates, ttl: int) -> int:
    return rates.cache_write_1h if ttl == cache.LONG_TTL else rates.cache_write


def _is_idle(timeline: Timeline, last: Request, due: int) -> bool:
    """Return whether the context is still what `last` cached, with nothing under way."""
    for event in reversed(timeline.events):
        if event is last:
            break
        if (
            isinstance(event, Call)
            and event.id not in timeline.results
            and event.tool not in ASKING
        ):
            return False
        if isinstance(event, Result) and event.at > due - MINUTE:
            return False
        if isinstance(event, Item) and event.kind == "compaction":
            return False
        # A command such as /cost starts no request.
        if isinstance(event, Item) and event.kind == "prompt" and event.label != "command":
            return False
    return True


def _breaks(timeline: Timeline, prices: PriceTable) -> Iterator[tuple[int, cache.Break]]:
    """Yield each cache break with its time, but for those after a pause or a compaction."""
    previous, ttl, tools_changed = None, cache.SHORT_TTL, False
    for event in timeline.events:
        if isinstance(event, Item):
            previous = None if event.kind == "compaction" else previous
            tools_changed |= event.kind == "toolchange"
        elif isinstance(event, Request) and not event.purpose:
            if previous and event.at - previous.at <= ttl:
                carried = min(previous.context, event.context)
                if lost := cache.lost(previous, event.single_pass(), carried):
                    rates = prices.rates(event) or STAND_IN
                    lasting = cache.ttl_after(event, ttl)
                    paid = _write_rate(rates, lasting) if event.cache_write else rates.input
                    cause = cache.cause(previous, event, ttl, tools_changed)
                    yield event.at, cache.Break(cause, lost, lost * (paid - rates.cache_read))
            previous, ttl, tools_changed = event, cache.ttl_after(event, ttl), False

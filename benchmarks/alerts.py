"""Plays a home's history against a fake clock, and counts the alerts that would have been raised.

    python benchmarks/alerts.py HOME... [--settings FILE] [--list]

The home is only read. Quiet hours are off unless the settings give [alerts] its own, since the
zone in which the sessions ran is unknown.
"""

import argparse
import heapq
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import msgspec
from measure import Scorecard, environment

from agentctx.audit.alerts import budgets, pacing, rules, spend
from agentctx.core import clock
from agentctx.core.caller import Caller
from agentctx.core.events import Call, Result
from agentctx.core.folders import Folders
from agentctx.operations import base
from agentctx.store import queries, timelines
from agentctx.store.alerts import KINDS, State


def as_of(timeline, now):
    events = [event for event in timeline.events if event.at <= now]
    calls = {event.id: event for event in events if isinstance(event, Call)}
    results = {event.id: event for event in events if isinstance(event, Result)}
    return replace(timeline, events=events, calls=calls, results=results)


def replay(opened, sessions):
    """Yields each announcement. The clock stops at every event, and wherever a timer is due."""
    settings, prices, zone = opened.settings, opened.prices, opened.zone
    wanted = settings.alerts
    if wanted.quiet_hours is None:
        wanted = msgspec.structs.replace(wanted, quiet_hours="")
        settings = msgspec.structs.replace(settings, alerts=wanted)
    threads = [timelines.load(opened.db, session.id) for session in sessions]
    requests = [request for each in threads for request in spend.requests_of(each)]
    stops = sorted({(e.at, n) for n, each in enumerate(threads) for t in each for e in t.events})
    state, timers = State(), set(stops)

    def spent_usd(since, until):
        return spend.cost_usd((r for r in requests if since <= r.at <= min(now, until)), prices)

    while stops:
        now, n = heapq.heappop(stops)
        session, seen = sessions[n], [as_of(timeline, now) for timeline in threads[n]]
        found = [a for kind in KINDS for a in rules.apply(kind, session, seen, wanted, prices)]
        latest = max(event.at for timeline in seen for event in timeline.events)
        found += budgets.period_alerts(spent_usd, wanted, latest, now, zone)
        yield from pacing.advance(state, found, {"", session.native}, settings, now, zone)
        if (stop := (pacing.next_due(found, now), n))[0] < clock.FOREVER and stop not in timers:
            timers.add(stop)
            heapq.heappush(stops, stop)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--settings", type=Path, help="a settings file to try")
    parser.add_argument("--list", action="store_true", help="also print each alert")
    parser.add_argument("homes", nargs="+", type=lambda text: Path(text).resolve())
    args, card = parser.parse_args(), Scorecard()
    for home in args.homes:
        count(card, home, args)


def count(card, home, args):
    caller = Caller(str(home), str(home), environment(home) | {"TZ": "UTC"})
    with tempfile.TemporaryDirectory() as name:
        folders = Folders(Path(name), Path(name), Path(name))
        if args.settings:
            folders.settings.write_bytes(args.settings.read_bytes())
        with base.opened(caller, folders) as opened:
            opened.catch_up()
            sessions = queries.sessions(opened.db, queries.Scope())
            counts = Counter(dict.fromkeys(KINDS, 0))
            for raised in replay(opened, sessions):
                counts[(alert := raised.alert).kind] += 1
                if args.list:
                    print(clock.iso(raised.at, opened.zone), alert.session[:8], alert.line)
    kinds = "".join(f"; {kind}: {number}" for kind, number in counts.items() if number)
    card.add(f"alerts on {home.name}", counts.total(), "", None, f"{len(sessions)} sessions{kinds}")


if __name__ == "__main__":
    main()

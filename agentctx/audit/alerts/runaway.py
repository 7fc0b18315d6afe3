"""A session that is getting nowhere: it repeats a failing command, or spends and edits nothing."""

from itertools import pairwise

from agentctx.audit import call_analysis
from agentctx.audit.alerts.spend import assumption, cost_usd, requests_of
from agentctx.core.agents import ASKING
from agentctx.core.clock import MINUTE
from agentctx.core.events import Call, Item
from agentctx.core.formats import money, shorten
from agentctx.core.prices import PriceTable
from agentctx.core.settings import Alerts
from agentctx.store.alerts import Alert
from agentctx.store.timelines import Timeline

LASTS = 5 * MINUTE  # For how long after its latest sign the trouble is taken to go on.
LONGEST_GAP = 15 * MINUTE  # Between two failures of one loop, or two requests of one stretch.


def loop(timelines: list[Timeline], wanted: Alerts, prices: PriceTable) -> Alert | None:
    since = _last_progress(timelines)
    runs = [
        (timeline.results[run[-1].id].at, run)
        for timeline in timelines
        for run in _failing(timeline, since)
        if len(run) >= wanted.loop.failures
    ]
    if not runs:
        return None
    at, run = max(runs, key=lambda each: each[0])
    what = shorten(" ".join(run[0].command.split()) or run[0].tool, 40)
    return Alert(
        "loop",
        str(run[0].id),
        at,
        at + LASTS,
        f"`{what}` failed {len(run)} times in a row",
        "No file was edited in between. Interrupt the agent and tell it what is missing.",
    )


def unattended(timelines: list[Timeline], wanted: Alerts, prices: PriceTable) -> Alert | None:
    since = _last_progress(timelines)
    stretch = sorted((r for r in requests_of(timelines) if r.at > since), key=lambda r: r.at)
    times = [request.at for request in stretch]
    # A wait for permission, or a laptop asleep, is not time spent working.
    gaps = (later - earlier for earlier, later in pairwise(times))
    minutes = sum(gap for gap in gaps if gap <= LONGEST_GAP) // MINUTE
    if minutes < wanted.unattended.minutes:
        return None
    if not (usd := cost_usd(stretch, prices)) or usd < wanted.unattended.min_usd:
        return None
    return Alert(
        "unattended",
        str(since),
        times[-1],
        times[-1] + LASTS,
        f"{money(usd)} in {minutes} min with no prompt or edit",
        "Look at what the agent is doing, and interrupt it if it is lost."
        + assumption(stretch, prices),
    )


def _last_progress(timelines: list[Timeline]) -> int:
    """Return when the user last spoke or any thread changed a file, after which a retry is fair."""
    prompts = [
        event.at
        for timeline in timelines
        if timeline.main
        for event in timeline.events
        if isinstance(event, Item) and event.kind == "prompt"
    ]
    prompts += [
        timeline.results[call.id].at
        for timeline in timelines
        for call in timeline.calls.values()
        if call.tool in ASKING and call.id in timeline.results
    ]
    return max(prompts + call_analysis.edits_of(timelines).all_times, default=0)


def _failing(timeline: Timeline, since: int) -> list[list[Call]]:
    """Return, for each command or call, its failures since it last succeeded."""
    runs: dict[object, list[Call]] = {}
    for call in timeline.calls.values():
        if call.at < since or call.kind == "poll" or call.id not in timeline.results:
            continue
        # Not the digest of a shell call: Claude Code describes each attempt in other words.
        name = (call.cwd, call.command) if call.id in timeline.names else (call.tool, call.digest)
        run = runs.pop(name, [])
        if timeline.failed(call):
            if run and call.at - timeline.results[run[-1].id].at > LONGEST_GAP:
                run.clear()
            run.append(call)
            runs[name] = run
    return list(runs.values())

"""A window of a subscription's limit that will run out before its reset."""

from collections.abc import Callable
from datetime import tzinfo
from typing import NamedTuple

from agentctx.audit.limits import pace
from agentctx.audit.limits.windows import Window
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.formats import duration, limit_name
from agentctx.core.text import shown
from agentctx.store.alerts import Alert
from agentctx.store.quotas import Spender

MORE = "`agentctx limits` shows where the points went."


class Blame(NamedTuple):
    spender: Spender | None
    words: str


def running_out(
    agent: str, window: Window, spenders: Callable[[int], list[Spender]], zone: tzinfo
) -> Alert | None:
    """Return the alert as of the last reading. `spenders` ranks the sessions since a time."""
    at = window.read_at
    if window.ran_out_at or not (end := pace.of_window(window, 0, at).runs_out_at):
        return None
    since = max(window.starts_at, at - pace.recent_spans(window)[-1])
    since -= since % clock.BUCKET
    spender, words = _blame(spenders(since), window.used - pace.used_at(window, since))
    name = f"{AGENTS[agent].title} {limit_name(window.limit.minutes, window.limit.name)}"
    time = clock.local(end, zone).strftime("%H:%M" if end - at < clock.DAY / 2 else "%a %H:%M")
    return Alert(
        "limit",
        f"{agent} {window.limit.name} {window.limit.minutes} {window.first_reset}",
        at,
        end,
        shown(
            f"{name} limit at {window.used:.0f}%: runs out about {time}, "
            f"{duration(window.resets_at - end)} before its reset"
        ),
        f"{words} {MORE}",
        spender.native if spender else "",
        shown(spender.project) if spender else "",
    )


def _blame(spenders: list[Spender], rise: float) -> Blame:
    """Return who took most of the latest points: a session, or use elsewhere."""
    if not spenders:
        return Blame(None, "Its latest points were used elsewhere.")
    if (most := spenders[0].points) is None:
        return Blame(spenders[0], "This session has spent the most of late.")
    local = sum(each.points or 0 for each in spenders)
    if rise - local > most:
        words = f"About {rise - local:.0f} of its last {rise:.0f} points were used elsewhere."
        return Blame(None, words)
    most *= min(1, rise / local) if local else 0
    return Blame(spenders[0], f"This session took about {most:.0f} of its last {rise:.0f} points.")

"""For each kind of setting: whether a session shows it at work, and the scenario without it."""

from collections.abc import Sequence
from statistics import fmean

from agentctx.advice.actions import Lever
from agentctx.advice.followup import moved
from agentctx.audit import cache
from agentctx.audit.whatif.course import Course, Thread
from agentctx.audit.whatif.cuts import cuts_of, is_cappable
from agentctx.audit.whatif.replay import FULL, highest_context, is_set_off_by
from agentctx.audit.whatif.scenario import AS_IT_WAS, Lifetime, Scenario
from agentctx.core.agent_traits import Agent

SLACK = 1.25  # Times a cap: the most that a capped result takes, with the note about the cut.


def reverse(lever: Lever, earlier: Sequence[Course]) -> Scenario:
    """Return the scenario that takes the setting out of a session. `earlier` is oldest first."""
    other: Lifetime = "5m" if lever.value == "1h" else "1h"
    match lever.kind:
        case "compact_at":
            return Scenario(undo_compact_at=int(lever.value), compact_at=lever.before)
        case "cap_output":
            return _without_cap(int(lever.value), lever.before, earlier)
        case "cache_ttl":
            return Scenario(cache_ttl=other)
        case "subagent_cache_ttl":
            return Scenario(subagent_cache_ttl=other)
        case "move":  # It differs from session to session: see `moved.reverse`.
            return AS_IT_WAS
        case "drop":
            sizes = filter(None, (_size(course, lever) for course in reversed(earlier)))
            return Scenario(trim_startup=-next(sizes, 0)) if earlier else AS_IT_WAS


def took_effect(lever: Lever, course: Course, agent: Agent) -> bool | None:
    """Return whether the session shows the setting at work, or None if it had no occasion to."""
    match lever.kind:
        case "compact_at":
            return _compacts(course, int(lever.value), agent)
        case "cap_output":
            return _caps(course, lever, agent)
        case "move":
            return moved.has_shrunk(lever, course)
        case "drop":
            return not _size(course, lever) if agent.logs_servers else None
    main = lever.kind == "cache_ttl"
    turns = (turn for each in course.threads if each.main == main for turn in each.turns)
    if (turn := next((each for each in turns if each.cache_write), None)) is None:
        return None
    return (cache.ttl_after(turn, cache.SHORT_TTL) == cache.LONG_TTL) == (lever.value == "1h")


def _without_cap(cap: int, before: int, earlier: Sequence[Course]) -> Scenario:
    """Return the scenario without a cap. A larger context meets the agent's threshold sooner."""
    threads = [thread for course in earlier for thread in course.threads]
    outputs = (each for thread in threads for each in thread.outputs if each.source != "tool")
    long = [each.chars for each in outputs if each.chars > cap]
    full = [c.before for each in threads for c in each.compactions if not c.by_hand]
    peak = max((each.peak for each in threads), default=0)
    return Scenario(
        undo_cap_output=(cap, before),
        usual_uncut=round(fmean(long)) if long else 0,
        compact_at=peak if full and max(full) >= FULL * peak else None,
    )


def _size(course: Course, lever: Lever) -> int:
    """Return the tokens of the lever's parts that the main thread first loaded."""
    parts = reversed(course.threads[0].parts) if course.threads else ()
    first = {part.name: part.turn for part in parts if part.name in lever.parts}
    return (
        sum(p.tokens for p in course.threads[0].parts if first.get(p.name) == p.turn)
        if first
        else 0
    )


def _compacts(course: Course, threshold: int, agent: Agent) -> bool | None:
    rules = agent.compaction

    def overruns(thread: Thread) -> int:
        # Where only whole prompts are summarised, only the start of a later one can tell.
        starts = (thread.turns[prompt.turn] for prompt in thread.prompts[1:])
        turns, most = (
            starts if rules.newest_share else thread.turns,
            highest_context(threshold, rules),
        )
        return sum(turn.context > most for turn in turns) if thread.peak > most else 0

    set_off = sum(is_set_off_by(c, threshold, rules) for t in course.threads for c in t.compactions)
    # An agent's own count of the context is rough, so one turn may pass the threshold.
    return False if sum(map(overruns, course.threads)) > set_off + 1 else bool(set_off) or None


def _caps(course: Course, lever: Lever, agent: Agent) -> bool | None:
    if not (limits := agent.limits):
        return None
    outputs = (each for thread in course.threads for each in thread.outputs)
    if any(is_cappable(each, limits) and each.chars > SLACK * int(lever.value) for each in outputs):
        return False
    # A result that was cut to no known size may have been as long as the cap before.
    without = reverse(lever, ())._replace(usual_uncut=lever.before)
    undone = (cuts_of(each, without, limits, "", False) for each in course.threads)
    return any(cuts.capped for cuts in undone) or None

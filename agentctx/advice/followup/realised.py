"""What a setting has really saved: the sessions since, replayed without it.

Dollars a day vary far too much to show a saving within weeks. But each session can be compared with
itself: the compactions or cuts that the setting caused are taken out, with the re-reading that
really followed them.
"""

from collections.abc import Sequence
from functools import reduce
from math import comb
from typing import Any, Literal, NamedTuple

from agentctx.advice.actions import Lever
from agentctx.advice.followup import mechanism, moved, signs
from agentctx.advice.followup.observed import EARLY, HELPED, HURT
from agentctx.advice.replayers import Replayer
from agentctx.audit.whatif import habits
from agentctx.audit.whatif.course import Course
from agentctx.audit.whatif.replay import Outcome
from agentctx.audit.whatif.scenario import AS_IT_WAS, Scenario
from agentctx.core.agent_traits import Agent

ENOUGH = 5  # Sessions since the fix, before any verdict.
CLEAR = 0.05  # A share of the bill so large that two sessions can show it.
# For smaller amounts: how likely it may be that so many sessions go one way by chance. Undoing a
# fix is cheap, so less is asked of a loss.
CHANCE_OF_GAINS, CHANCE_OF_LOSSES = 0.02, 0.13

Effect = Literal["in effect", "ignored", "not seen yet"]


class Realised(NamedTuple):
    """Costs are picodollars."""

    verdict: str
    effect: Effect
    sessions: int
    acted: int  # Sessions in which the setting changed something.
    ignored: int  # Sessions that went against it.
    cost: int  # What the sessions since have cost.
    saving: int
    low: int  # With three times the re-reading.
    signs: list[signs.Sign]


def realised(
    agent: Agent,
    levers: Sequence[tuple[int, Lever]],
    earlier: Sequence[Course],
    since: Sequence[tuple[int, Replayer]],
) -> Realised:
    """Return what the levers saved together. Levers and sessions come with their starting times."""
    courses = [replayer.course for _, replayer in since]
    seen = [
        [
            mechanism.took_effect(lever, replayer.course, agent) if start >= at else None
            for at, lever in levers
        ]
        for start, replayer in since
    ]
    acted = sum(any(row) for row in seen)
    ignored = sum(False in row and not any(row) for row in seen)
    reverses = [mechanism.reverse(lever, earlier) for _, lever in levers]
    threads = (thread for course in (*earlier, *courses) for thread in course.threads)
    compactions = [each for thread in threads for each in thread.compactions]
    own = habits.measure(agent, compactions, [], courses[-1].version if courses else "")
    usual, low = [], []
    for row, (_, replayer) in zip(seen, since, strict=True):
        working = (
            moved.reverse(lever, replayer.course) if lever.kind == "move" else each
            for (_, lever), each, works in zip(levers, reverses, row, strict=True)
            if works
        )
        # Where most sessions go against a setting, the few that fit it do so by chance.
        without = reduce(Scenario.plus, working, AS_IT_WAS) if acted >= ignored else AS_IT_WAS
        usual.append(replayer.outcome(without, own))
        low.append(replayer.outcome(without, own, low=True))

    total, low_total = sum(usual, Outcome()), sum(low, Outcome())
    found = signs.signs([each.work for each in earlier], [each.work for each in courses])
    effect: Effect = "ignored" if ignored > acted else "in effect" if acted else "not seen yet"
    saving = total.replayed - total.actual
    low_saving = min(saving, low_total.replayed - low_total.actual)
    if effect == "in effect":  # More work than before is charged too, unless the replay has it.
        each_request = total.replayed / max(1, total.requests)
        least, likely = max(s.least_excess for s in found), max(s.excess for s in found)
        saving -= round(max(0, least - total.requests_avoided) * each_request)
        low_saving -= round(max(0, likely - total.requests_avoided) * each_request)
    verdict = EARLY
    if effect == "in effect" and len(since) >= ENOUGH:
        verdict = _verdict(saving, low_saving, total.actual, usual, low)
    return Realised(
        verdict, effect, len(since), acted, ignored, total.actual, saving, low_saving, found
    )


def together(agents: Sequence[Realised]) -> Realised:
    """Return one fix's result for all its agents. The largest amount gives the verdict."""
    main = max(agents, key=lambda each: (abs(each.saving), each.sessions))
    names = "sessions", "acted", "ignored", "cost", "saving", "low"
    sums: dict[str, Any] = {name: sum(getattr(each, name) for each in agents) for name in names}
    whole = main._replace(**sums)
    is_borne_out = whole.low > 0 if main.verdict == HELPED else whole.saving < 0
    return whole if is_borne_out else whole._replace(verdict=EARLY)


def _verdict(
    saving: int, low_saving: int, cost: int, usual: list[Outcome], low: list[Outcome]
) -> str:
    gains = [each.replayed > each.actual for each in low if each.replayed != each.actual]
    losses = [each.replayed < each.actual for each in usual if each.replayed != each.actual]
    if low_saving > 0 and _is_shown(gains, low_saving / cost, CHANCE_OF_GAINS):
        return HELPED
    if saving < 0 and _is_shown(losses, -saving / cost, CHANCE_OF_LOSSES):
        return HURT
    return EARLY


def _is_shown(agreeing: list[bool], share: float, chance: float) -> bool:
    """Return whether the amount is clear, or so many sessions agree that tossed coins would not."""
    size = len(agreeing)
    tail = sum(comb(size, count) for count in range(sum(agreeing), size + 1)) / 2**size
    return (size >= 2 and share >= CLEAR) or tail <= chance

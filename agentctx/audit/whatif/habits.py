"""What a reset of the context costs this user: measured, or usual where there is too little."""

import re
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from agentctx.audit.whatif.course import Compaction
from agentctx.audit.whatif.rereading import AFTERMATH
from agentctx.core.agent_traits import Agent, ResetCost

FEW = 5  # Compactions or sessions. With fewer, the usual figures stand in.
LATEST = 50
HANDOFF = 4000  # Tokens that a fresh start is given.
USUAL_ORIENTATION = 23_000, 8  # Tokens and requests, midway between those of two real teams.


class Habits(NamedTuple):
    compaction: ResetCost
    fresh_start: ResetCost
    compactions: int  # The user's own that `compaction` rests on, or 0.


def release(version: str) -> tuple[int, ...]:
    """Return the numbers of a version, by which versions can be compared."""
    return tuple(map(int, re.findall(r"\d{1,6}", version)[:3]))


def usual_cost(agent: Agent, version: str) -> ResetCost:
    """Return what a compaction usually costs in this version of the agent."""
    newer = agent.compaction.newer_cost
    return newer[1] if newer and release(version) >= newer[0] else agent.compaction.usual_cost


def measure(
    agent: Agent,
    compactions: Sequence[Compaction],
    orientations: Sequence[tuple[int, int]],
    version: str = "",
) -> Habits:
    """Return the habits that the latest of these show. Both lists are oldest first.

    The figures are rounded, so that one more session seldom makes every replay stale.
    """
    usual = usual_cost(agent, version)
    # A session that ended just after a compaction had no time to read anything again.
    telling = [each for each in compactions if 3 * each.followed >= AFTERMATH][-LATEST:]
    cost = usual
    if len(telling) >= FEW:
        summaries = [each.summary for each in telling if each.summary]
        summary = _rounded(fmean(summaries)) if summaries else usual.summary
        cost = usual._replace(
            kept=_rounded(fmean(each.kept for each in telling)),
            reread=_rounded(fmean(each.reread for each in telling)),
            requests=max(0, round(fmean(each.requests for each in telling), 1)),
            cached=round(fmean(each.cached for each in telling), 1),
            summary=summary,
            written=summary * usual.written // usual.summary,
            newest_steps=0,  # The measured `kept` has them.
        )
    if len(logged := [each for each in compactions if each.logged][-LATEST:]) >= FEW:
        requests = [usage for each in logged for usage in each.logged]
        before = sum(each.before for each in logged)
        cost = cost._replace(
            written=_rounded(sum(usage.output for usage in requests) / len(logged)),
            resent=round(sum(usage.cache_read for usage in requests) / before, 1),
            uncached=round(sum(u.input + u.cache_write for u in requests) / before, 2),
            excerpt=0,
        )
    tokens, steps = USUAL_ORIENTATION
    if len(latest := orientations[-LATEST:]) >= FEW:
        tokens, steps = (round(median(column)) for column in zip(*latest, strict=True))
    fresh = ResetCost(HANDOFF, round(tokens, -3), steps, cost.cached)
    return Habits(cost, fresh, len(telling) if len(telling) >= FEW else 0)


def cost_of(compaction: Compaction, usual: ResetCost) -> ResetCost:
    """Return what one real compaction cost, with the usual figures for what it does not show."""
    return usual._replace(
        kept=compaction.kept,
        reread=max(0, compaction.reread),
        requests=max(0, compaction.requests),
        summary=compaction.summary or usual.summary,
        written=sum(usage.output for usage in compaction.logged) or usual.written,
        newest_steps=0,
    )


def _rounded(tokens: float) -> int:
    return max(0, round(tokens / 500) * 500)

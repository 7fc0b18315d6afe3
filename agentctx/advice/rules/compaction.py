"""Compacting earlier: the threshold that saves most at the low end."""

from collections.abc import Iterator

from agentctx.advice.actions import Lever
from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence
from agentctx.advice.replays import Replays
from agentctx.advice.rules.settings import is_worth, with_setting
from agentctx.audit.whatif.replay import STEP
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core.formats import count, plural
from agentctx.ingest.sources.tuning import Compact

THRESHOLDS = [1000 * each for each in (67, 80, 105, 130, 150, 167, 200, 250, 300, 367, 500)]
WORTH = 0.02  # A summary drops detail, so a small saving is not worth it.
AS_GOOD = 0.98  # Of the best saving. The highest such threshold drops the least.
CLOSEST = 0.9  # Of the threshold in force.


def compaction(evidence: Evidence, replays: Replays) -> Iterator[Advice | None]:
    peak = max(profile.peak for profile in replays.profiles)
    now = [project.now.compact_at for project in replays.projects]
    before = max(each or peak for each in now)
    tried = [t for t in THRESHOLDS if replays.agent.compaction.lowest <= t < CLOSEST * before]
    curve = tuple(replays.saving(Scenario(compact_at=t)) for t in tried if t < peak)
    if not (good := [each for each in curve if is_worth(each, replays, WORTH)]):
        return
    saving = [each for each in good if each.low >= AS_GOOD * max(g.low for g in good)][-1]
    threshold, cost = saving.scenario.compact_at or 0, replays.habits.compaction
    own = replays.habits.compactions
    source = f"as after your own {own}" if own else "a usual figure, as you have few of your own"
    long = sum(profile.peak > threshold for profile in replays.profiles)
    advice = Advice(
        f"Compact {replays.agent.title}'s context at {count(threshold)} tokens",
        f"{long} of {plural(len(replays.profiles), 'session')} grew past that, to {count(peak)} at "
        f"most. The replay pays for {plural(saving.outcome.compactions_added, 'compaction')}, each "
        f"with its summary, a new cache and {count(cost.reread)} tokens read again ({source}).",
        "Lower the threshold at which the agent summarises its history.",
        "",
        len(replays.profiles),
        "session",
        risk="A summary drops detail, so the agent may forget things or need more turns.",
        id="compact",
        answers=("context-bloat",),
        saving=saving,
        curve=curve,
        is_safe=True,
    )
    # Where no session reached the agent's own threshold, that lies somewhere above their peak.
    lever = Lever("compact_at", threshold, max(each or peak + STEP for each in now))
    yield with_setting(advice, evidence, replays, Compact(threshold), lever, "context_tokens")

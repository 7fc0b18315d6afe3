"""Starting afresh after a commit or a long pause. It is a habit, so no plan can count on it."""

from collections.abc import Iterator

from agentctx.advice.advice import Advice
from agentctx.advice.evidence import Evidence
from agentctx.advice.replays import Replays
from agentctx.advice.rules.settings import fix_id, is_worth
from agentctx.audit.whatif.scenario import Scenario
from agentctx.core.formats import count, plural

PAUSE = 60  # Minutes.
WORTH = 0.02
_OCCASIONS = {
    "a long pause": Scenario(fresh_after_pause=PAUSE),
    "a commit": Scenario(fresh_after_commit=True),
    "a commit or a long pause": Scenario(fresh_after_pause=PAUSE, fresh_after_commit=True),
}


def fresh_start(evidence: Evidence, replays: Replays) -> Iterator[Advice]:
    if replays.agent.key in evidence.setup.guarded:
        return  # The guard gives this advice itself, at the moment when it pays.
    savings = {when: replays.saving(scenario) for when, scenario in _OCCASIONS.items()}
    when = max(savings, key=lambda each: savings[each].low)
    if not is_worth(saving := savings[when], replays, WORTH):
        return
    agent, cost = replays.agent, replays.habits.fresh_start
    can_guard = agent.guard is not None
    yield Advice(
        f"Start {agent.title} afresh after {when}",
        f"{plural(saving.outcome.fresh_starts, 'prompt')} carried a large context past {when}. "
        f"Each fresh start pays for a handoff, and {count(cost.reread)} tokens of reading.",
        "The guard tells you when it pays, and hands the work over after /clear."
        if can_guard
        else "Begin a new session at those moments, with the handoff of the last.",
        "",
        saving.outcome.fresh_starts,
        "prompt",
        risk="It saves only if you act on it, and the new session knows only the handoff.",
        id=fix_id(replays, "fresh-start"),
        answers=("idle-cache-rebuilds",) if saving.scenario.fresh_after_pause else (),
        agent=agent.key,
        saving=saving,
        command=f"agentctx connect {agent.key} --guard" if can_guard else "agentctx handoff",
    )

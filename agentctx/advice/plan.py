"""The best set of safe fixes. Savings overlap, so the set is replayed as one."""

from collections.abc import Sequence
from typing import NamedTuple

from agentctx.advice.advice import Advice, Saving
from agentctx.advice.replays import Replays
from agentctx.audit.whatif.scenario import AS_IT_WAS


class Plan(NamedTuple):
    fixes: list[Advice]
    saving: int
    low: int
    by_agent: dict[str, Saving]


def plan(listed: Sequence[Advice], agents: Sequence[Replays]) -> Plan:
    """Take the safe fixes from the best down, each only if it adds to the joint low end."""
    chosen, saving, low, by_agent = [], 0, 0, {}
    for replays in agents:
        joint = replays.saving(AS_IT_WAS)
        for advice in listed:
            if advice.agent == replays.agent.key and advice.is_safe and advice.saving:
                more = replays.saving(joint.scenario.plus(advice.saving.scenario))
                if more.low > joint.low:
                    joint = more
                    chosen.append(advice.id)
        saving, low = saving + joint.usual, low + joint.low
        by_agent[replays.agent.key] = joint
    return Plan([advice for advice in listed if advice.id in chosen], saving, low, by_agent)

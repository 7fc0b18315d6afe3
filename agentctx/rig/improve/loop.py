"""Run, diagnose, propose, gate. A proposal is only ever a policy: the judge is out of its reach."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

from agentctx.api.improve import Effect, Round
from agentctx.reading.policy import Policy, parse
from agentctx.rig.trials import Reading
from agentctx.rig.verdict import TOLERANCE


class Spot(NamedTuple):
    """What one file has cost under one strategy."""

    path: str
    strategy: str
    reads: int
    characters: int


class Diagnosis(NamedTuple):
    """Where a policy spent and failed in training. What is held out must shape no proposal."""

    spots: list[Spot]  # The most expensive first.
    failures: list[str]


class Judge(Protocol):
    measure: str  # The words for what this judge counts as success.

    def diagnose(self, policy: Policy) -> Diagnosis: ...

    def compare(self, old: Policy, new: Policy, held_out: bool) -> Effect: ...


class Proposal(NamedTuple):
    policy: Policy
    change: str
    source: str


Proposer = Callable[[Policy, Diagnosis, list[Round]], Iterator[Proposal]]


def improve(
    start: Policy,
    judge: Judge,
    propose: Proposer,
    rounds: int,
    min_gain: float,
    past: list[Round],
    log: Callable[[Round], None],
) -> None:
    """Try proposals until `past` has `rounds` rounds. No policy is tried twice."""
    tried = {start, *(parse(each["policy"], "a proposal") for each in past)}
    best = parse(accepted(past), "a proposal") if accepted(past) else start
    while len(past) < rounds:
        proposals = propose(best, judge.diagnose(best), past)
        proposal = next((each for each in proposals if each.policy not in tried), None)
        if proposal is None:
            return
        tried.add(proposal.policy)
        past.append(outcome := _gate(best, proposal, judge, min_gain))
        log(outcome)
        best = proposal.policy if outcome["accepted"] else best


def accepted(rounds: list[Round]) -> str:
    """Return the last policy to pass the gate, or an empty string."""
    return next((each["policy"] for each in reversed(rounds) if each["accepted"]), "")


def _gate(old: Policy, proposal: Proposal, judge: Judge, min_gain: float) -> Round:
    training, held_out, passes = judge.compare(old, proposal.policy, held_out=False), None, False
    gain = training["gain"]
    if training["success_change"] < -TOLERANCE - 1e-9:
        reason = f"{_fall(judge, training)} in training"
    elif gain is None or gain < min_gain:
        saved = "an unknown amount" if gain is None else f"{gain:.1%}"
        reason = f"it saved {saved}, and {min_gain:.0%} is needed"
    elif not (reason := training["doubt"]):
        held_out = judge.compare(old, proposal.policy, held_out=True)
        passes = held_out["success_change"] > -1e-9
        kept = f"it saved {gain:.1%}, and lost nothing that was held out"
        reason = kept if passes else f"{_fall(judge, held_out)} held out"
    return {
        "policy": proposal.policy.as_yaml(),
        "change": proposal.change,
        "source": proposal.source,
        "accepted": passes,
        "reason": reason,
        "training": training,
        "held_out": held_out,
    }


def _fall(judge: Judge, effect: Effect) -> str:
    return f"{judge.measure} fell by {-100 * effect['success_change']:.0f} points"


def hot_spots(readings: Iterable[Reading]) -> list[Spot]:
    reads, characters = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for each in readings:
        reads[each.path, each.strategy] += 1
        characters[each.path, each.strategy] += each.characters
    return [Spot(*key, reads[key], total) for key, total in characters.most_common()]

"""Proposes policies: from a model, if one is given, and by a local search that needs none."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from agentctx.api.improve import Round
from agentctx.core.errors import AgentctxError
from agentctx.models.protocol import Message, Model, Prompt
from agentctx.reading import policy as policies
from agentctx.reading.policy import KINDS, STRATEGIES, Policy, Rule
from agentctx.rig.improve.loop import Diagnosis, Proposal

STEPS = (0.7, 0.4, 1.5)  # By which a rule's sizes are multiplied.
SMALL = 4000  # Characters that a new rule leaves to be read whole.

_BRIEF = f"""You tune the policy by which a coding agent reads files. Propose one that sends fewer
characters and loses no task. Reply with its YAML, in a fenced block. Sizes are characters.
Conditions: kind ({", ".join(KINDS)}), question, up_to, larger_than. The last rule has none.
Strategies, with their settings: {STRATEGIES}"""


def proposals(
    model: Model | None, policy: Policy, diagnosis: Diagnosis, past: list[Round]
) -> Iterator[Proposal]:
    if model:
        with suppress(AgentctxError):  # No answer, or no valid policy: the search takes over.
            yield _asked(model, policy, diagnosis, past)
    # A proposal that cannot be written as a valid policy is no proposal.
    for candidate, change in _neighbours(policy, diagnosis):
        with suppress(AgentctxError):
            yield Proposal(policies.parse(candidate.as_yaml(), "a proposal"), change, "search")


def _asked(model: Model, policy: Policy, diagnosis: Diagnosis, past: list[Round]) -> Proposal:
    lines = [f"The policy now:\n{policy.as_yaml()}\nWhere the characters went:"]
    lines += ("- {} by {}: {} reads, {} characters".format(*spot) for spot in diagnosis.spots[:10])
    lines += (f"Failed: {each}" for each in diagnosis.failures[:10])
    rejected = (each for each in past[-3:] if each["held_out"] is None)
    lines += (f"Rejected, as {each['reason']}:\n{each['policy']}" for each in rejected)
    reply = model.complete(Prompt((Message("system", _BRIEF), Message("user", "\n".join(lines)))))
    if reply.cut:  # The start of a policy may well be a valid one.
        raise AgentctxError("The model's proposal was cut short.")
    fenced = re.search(r"```\w*\n(.*?)```", reply.text, re.S)
    proposed = policies.parse(fenced[1] if fenced else reply.text, "the model's proposal")
    return Proposal(proposed, "the model's policy", model.name)


def _neighbours(policy: Policy, diagnosis: Diagnosis) -> Iterator[tuple[Policy, str]]:
    """Yield policies with one used rule changed, the most expensive strategy's first."""
    spent: Counter[str] = Counter()
    for spot in diagnosis.spots:
        spent[spot.strategy] += spot.characters
    rules = policy.rules
    used = [at for at, rule in enumerate(rules) if spent[rule.strategy] or not spent]
    for step in STEPS:
        for at in sorted(used, key=lambda at: -spent[rules[at].strategy]):
            for replacement, change in _variants(rules[at], step):
                yield (
                    Policy((*rules[:at], *replacement, *rules[at + 1 :])),
                    f"rule {at + 1}: {change}",
                )


def _variants(rule: Rule, step: float) -> Iterator[tuple[tuple[Rule, ...], str]]:
    if rule.strategy != "full":
        sizes = {key: getattr(rule, key) for key in STRATEGIES[rule.strategy]}
        scaled = {
            k: round(v * step, 3) if k == "share" else round(v * step) for k, v in sizes.items()
        }
        yield (replace(rule, **scaled),), f"{rule.strategy} at {step:.0%} of its size"
    elif rule.up_to is not None:
        yield (
            (replace(rule, up_to=round(rule.up_to * step)),),
            f"whole up to {rule.up_to * step:,.0f}",
        )
    else:
        larger = max(SMALL, rule.larger_than)
        for strategy, asked in (("extract", True), ("skeleton", False), ("head", None)):
            if rule.question in (None, asked):
                before = Rule(strategy, rule.kind, asked, larger_than=larger)
                yield (before, rule), f"{strategy} instead of full above {larger:,}"

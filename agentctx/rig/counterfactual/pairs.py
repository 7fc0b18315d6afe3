"""Asks both ways, and adds up what came back."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import NamedTuple

from agentctx.api.counterfactual import ARMS, Answers, Recall, RoutingVerdict, Score, Usage
from agentctx.core.totals import add_up, dollars
from agentctx.models.protocol import Model, Prompt, Reply
from agentctx.rig import verdict
from agentctx.rig.counterfactual.scoring import Evaluation, recall, score, similarity


class Run(NamedTuple):
    reply: Reply
    score: Score

    def plain(self) -> dict[str, object]:
        reply = self.reply
        return {
            "model": reply.model,
            "text": reply.text,
            "cut": reply.cut,
            "seconds": round(reply.seconds, 3),
            "usage": _usage([reply]),
            **self.score,
        }


Runs = Mapping[str, Sequence[Run]]  # By arm, in equal numbers.


def ask(
    model: Model, prompts: Mapping[str, Prompt], evaluation: Evaluation, number: int
) -> Iterator[tuple[str, Run]]:
    """Yield each arm's run. They take turns to go first, as the second may hit the cache."""
    for arm in ARMS[::-1] if number % 2 else ARMS:
        reply = model.complete(prompts[arm])
        scored = score(reply.text, evaluation)
        yield arm, Run(reply, scored | {"complete": False} if reply.cut else scored)


def summary(runs: Sequence[Run], request_sha256: str) -> Answers:
    scores = [run.score for run in runs]
    valid = [each["json_valid"] for each in scores]
    return {
        "request_sha256": request_sha256,
        "runs": len(runs),
        "completed": sum(each["complete"] for each in scores),
        "cut": sum(run.reply.cut for run in runs),
        "complete": all(each["complete"] for each in scores),
        "json_valid": None if None in valid else all(valid),
        "exact": _worst([each["exact"] for each in scores]),
        "rules": _worst([each["rules"] for each in scores]),
        "seconds": round(median(run.reply.seconds for run in runs), 3),
        "usage": _usage([run.reply for run in runs]),
    }


def mean_similarity(runs: Runs) -> float:
    pairs = zip(*(runs[arm] for arm in ARMS), strict=True)
    return round(fmean(similarity(a.reply.text, b.reply.text) for a, b in pairs), 4)


def judged(runs: Runs) -> RoutingVerdict:
    """Return the verdict: by money where every call has a price, and otherwise by tokens."""
    replies = [run.reply for arm in ARMS for run in runs[arm]]
    priced = all(reply.usage and reply.usage.cost for reply in replies)

    def result(run: Run) -> verdict.Result:
        usage = run.reply.usage
        cost = None if usage is None else dollars(usage.cost) if priced else usage.tokens
        return verdict.Result("task", run.score["complete"], cost)

    found = verdict.judge(*(map(result, runs[arm]) for arm in ARMS))
    if any(reply.cut for reply in replies):
        reason = "An answer was cut short, which says nothing of routing."
        found |= {"verdict": "inconclusive", "reason": reason, "runs_needed": None}
    simulated = any(reply.simulated for reply in replies)
    return {**found, "basis": "usd" if priced else "tokens", "simulated": simulated}


def _worst(recalls: list[Recall]) -> Recall:
    missed = dict.fromkeys(each for one in recalls for each in one["missed"])
    return recall(recalls[0]["expected"], list(missed))


def _usage(replies: list[Reply]) -> Usage | None:
    """Return the replies' usage added up, or None unless it was reported for every one."""
    known = [reply.usage for reply in replies if reply.usage]
    if len(known) < len(replies):
        return None
    total, simulated = add_up(known), any(reply.simulated for reply in replies)
    return {**total.plain(), "context": total.tokens - total.output, "simulated": simulated}

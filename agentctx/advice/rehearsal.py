"""Keeps memory flat where a history is too long to stay loaded from one scenario to the next."""

from contextlib import ExitStack
from copy import copy

from agentctx.advice.evidence import Evidence
from agentctx.advice.history import Due
from agentctx.advice.plan import plan
from agentctx.advice.replayers import Replayers
from agentctx.advice.rules import advise

SAMPLE = 5000  # Turns, about.


def rehearse(evidence: Evidence, replayers: Replayers) -> list[Due]:
    """If need be, advise on a sample, and return the replays that the real advice will ask for.

    That changes no result, only the order of the work.
    """
    histories = [project.history for each in evidence.replays for project in each.projects]
    if replayers.is_full:  # Finding the projects' baselines has loaded what is new.
        with ExitStack() as stack:
            for history in histories:
                stack.enter_context(history.rehearsing(1 + replayers.turns // SAMPLE))
            copies = list(map(copy, evidence.replays))  # They remember their bills.
            plan(advise(evidence._replace(replays=copies)), copies)
    return [due for history in histories for due in history.due()]

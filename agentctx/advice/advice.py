"""One piece of advice. Every command and screen shows this same object."""

from typing import NamedTuple

from agentctx.advice.actions import Action
from agentctx.audit.whatif.replay import Outcome
from agentctx.audit.whatif.scenario import Scenario


class Waste(NamedTuple):
    """What went on the thing that the advice is about. It is no bound on the saving."""

    tokens: int = 0
    cost: int = 0
    basis: str = "estimated"


class Saving(NamedTuple):
    """A replayed net saving, in picodollars. It is negative for a loss."""

    scenario: Scenario
    usual: int
    low: int  # With three times the re-reading.
    outcome: Outcome  # What the scenario did, beyond what the agent does now.
    losing: list[str]  # Projects that lose money at the low end, although the sum may not.


class Advice(NamedTuple):
    title: str
    evidence: str  # What it rests on.
    fix: str
    verify: str
    sample: int  # How many of `unit` the evidence rests on.
    unit: str
    waste: Waste = Waste()
    risk: str = ""  # What could get worse.
    id: str = ""
    answers: tuple[str, ...] = ()  # Ids of findings. It takes the place of the first that is found,
    answered: str = ""  # and is then listed under that id.
    agent: str | None = None
    saving: Saving | None = None
    options: tuple[str, ...] = ()  # For `whatif`, where the saving's scenario is not the whole.
    curve: tuple[Saving, ...] = ()  # The savings at each value that was tried.
    action: Action | None = None  # What `fix apply` does.
    command: str = ""  # Where it is not `fix apply` that does it.
    blocked: str = ""  # Why its setting would have no effect.
    is_safe: bool = False  # It may be part of the plan.
    trades_quality: bool = False
    is_private: bool = False  # Its id holds a name from the user's transcripts.

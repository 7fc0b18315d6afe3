"""What a rule is given, and what it returns."""

from collections.abc import Iterable
from typing import NamedTuple

from agentctx.api.audit import Metrics
from agentctx.audit import waste
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import Namer
from agentctx.core.formats import shorten
from agentctx.core.settings import Audit


class Case(NamedTuple):
    figures: SessionStats
    metrics: Metrics
    thresholds: Audit
    name: Namer

    def pool(self, name: str) -> list[waste.Entry]:
        return waste.entries(self.figures, name)

    def listing(self, subjects: Iterable[str]) -> str:
        """The first three, for a sentence."""
        names = [subject for subject, _ in zip(subjects, range(3), strict=False)]
        return ", ".join(shorten(self.name(each), 60) for each in names)


class Finding(NamedTuple):
    title: str
    evidence: str
    fix: str
    verify: str
    sample: int  # How many of `unit` the evidence rests on.
    unit: str
    tokens: int  # Avoidable, like the cost.
    cost: int
    basis: str = "estimated"


def amount(entries: Iterable[waste.Entry], share: float = 1) -> tuple[int, int]:
    """Tokens and cost."""
    listed = list(entries)
    tokens, cost = sum(e.tokens for e in listed), sum(e.cost for e in listed)
    return (tokens, cost) if share == 1 else (int(tokens * share), int(cost * share))


def occurrences(entries: Iterable[waste.Entry]) -> int:
    return sum(entry.occurrences for entry in entries)

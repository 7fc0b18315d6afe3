"""What a rule is given."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentctx.advice.advice import Waste
from agentctx.advice.replays import Replays
from agentctx.api.audit import Metrics
from agentctx.api.notes import LearnedGotcha
from agentctx.audit import waste
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import Namer, subject
from agentctx.core.formats import shorten
from agentctx.core.settings import Audit


class Setup(NamedTuple):
    """What of agentctx's own could still be set up where the sessions ran."""

    lacks_context: bool = False
    lessons: Sequence[LearnedGotcha] = ()
    guarded: frozenset[str] = frozenset()  # Agents.
    applied: frozenset[str] = frozenset()  # Ids of fixes.
    checkout: str = ""  # The working tree that the user is in, unless all projects are meant.


class Evidence(NamedTuple):
    stats: SessionStats
    metrics: Metrics
    thresholds: Audit
    name: Namer
    # One for each agent. There are none for a team, a single session, or a folder that is gone.
    replays: Sequence[Replays] = ()
    setup: Setup = Setup()

    def pool(self, name: str) -> list[waste.Entry]:
        return waste.entries(self.stats, name)

    def listing(self, subjects: Iterable[str]) -> str:
        """Return the first three names, for a sentence."""
        names = [subject for subject, _ in zip(subjects, range(3), strict=False)]
        return ", ".join(shorten(self.name(each), 60) for each in names)

    def named(self, names: Sequence[str]) -> str:
        """Return up to three names from transcripts, and how many more there are."""
        more = f" and {len(names) - 3} more" if names[3:] else ""
        return self.listing(subject("name", name) for name in names) + more


def amount(entries: Iterable[waste.Entry], share: float = 1) -> Waste:
    listed = list(entries)
    tokens, cost = sum(e.tokens for e in listed), sum(e.cost for e in listed)
    return Waste(tokens, cost) if share == 1 else Waste(int(tokens * share), int(cost * share))


def occurrences(entries: Iterable[waste.Entry]) -> int:
    return sum(entry.occurrences for entry in entries)

"""A session's audit figures as bare numbers, and their sums as figures again.

Whatever names a file, a command or a server is added into the line above it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from agentctx.audit import subjects
from agentctx.audit.causes import LABELS
from agentctx.audit.stats import Incident, SessionStats, enter
from agentctx.audit.subjects import SEPARATOR
from agentctx.core.totals import Totals

WITHHELD = "(names stay on each machine)"
_LEDGER, _POOL, _SESSIONS = "ledger:", "pool:", "pool sessions:"


class Numbers(NamedTuple):
    tokens: int
    cost: int
    counts: dict[str, float]
    token_parts: dict[str, int]
    cost_parts: dict[str, int]
    breaks: list[tuple[Any, ...]]  # The fields of an `Incident`, but for the session.


def numbers(figures: SessionStats) -> Numbers:
    counts: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    costs: Counter[str] = Counter()

    def add(name: str, amount: list[int]) -> None:
        tokens[name] += amount[0]
        costs[name] += amount[1]

    for cause, amount in figures.ledger.items():
        add(_LEDGER + subjects.without_names(cause).replace(SEPARATOR, "/"), amount)
    for key, (occurrences, _, *amount) in figures.pools.items():
        pool = key.partition(SEPARATOR)[0]
        counts[_POOL + pool] += occurrences
        counts[_SESSIONS + pool] = 1
        add(_POOL + pool, amount)
    # The team cannot tell which files were read in several sessions.
    for row in figures.reads().values():
        add(_POOL + "orientation", [row.early_tokens, row.early_cost])
    return Numbers(
        figures.totals.tokens,
        figures.totals.cost,
        figures.counts | dict(+counts),
        dict(+tokens),
        dict(+costs),
        [(b.at, b.cause, b.tokens, b.extra, b.idle, b.main, b.storm) for b in figures.breaks],
    )


def combined(
    totals: Totals,
    counts: Mapping[str, float],
    tokens: Mapping[str, int],
    costs: Mapping[str, int],
    breaks: Iterable[list[Any]],
) -> SessionStats:
    """Return the team's figures. What no session explains is entered as unattributed."""
    whole = SessionStats(list(totals), dict(counts), breaks=[Incident("", *row) for row in breaks])
    for name in {*tokens, *counts}:
        amount = tokens.get(name, 0), costs.get(name, 0)
        if name.startswith(_POOL):
            pool = name.removeprefix(_POOL)
            seen = int(counts.get(name, 0)), int(counts.get(_SESSIONS + pool, 0))
            enter(whole.pools, subjects.key(pool, WITHHELD), *seen, *amount)
        elif (path := name.removeprefix(_LEDGER).split("/"))[0] in LABELS and name in tokens:
            enter(whole.ledger, subjects.key(*path), *amount)
    # Nor can it tell which servers were never called, so none is said to be.
    enter(whole.pools, subjects.key("called", WITHHELD), 0, 0, 0, 0)
    explained = [sum(row[column] for row in whole.ledger.values()) for column in (0, 1)]
    if any(rest := (totals.tokens - explained[0], totals.cost - explained[1])):
        enter(whole.ledger, "unattributed", *rest)
    return whole

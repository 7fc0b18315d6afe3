"""Files that belong with a task's best ones: by imports, by commits, and by past sessions."""

from collections import defaultdict
from math import sqrt

from agentctx.contextlayer.activity import Group, Past
from agentctx.contextlayer.analysis import NAMED
from agentctx.contextlayer.catalog import Catalog
from agentctx.contextlayer.index import Index

DISTINCTIVE = 9  # Letters. A shorter name is too often someone else's as well.


def relation_signals(
    leaders: dict[str, float], catalog: Catalog, index: Index, past: Past
) -> dict[str, dict[str, float]]:
    """Return a signal for each kind of relation. `leaders` has the top scores, best first."""
    top = max(leaders.values(), default=0) or 1
    shares = {path: (score / top) ** 2 for path, score in leaders.items()}
    return {
        "imports": _imported(shares, catalog, index),
        "commits": _touched_together(shares, past.commits),
        "sessions": _touched_together(shares, past.sessions),
    }


def tested_files(
    tests: list[tuple[float, list[str]]], catalog: Catalog, index: Index
) -> dict[str, float]:
    """Score the source files that define what the tests matching the task use."""
    used = {term for _, terms in tests for term in terms if len(term) >= DISTINCTIVE}
    definers = {}
    for term, paths in catalog.files_with((NAMED + term for term in used), index).items():
        sources = [path for path in paths if catalog.roles[path] == "source"]
        definers[term.removeprefix(NAMED)] = sources if len(sources) <= 3 else []
    found: defaultdict[str, float] = defaultdict(float)
    for score, terms in tests:
        own: defaultdict[str, float] = defaultdict(float)
        for term in sorted(definers.keys() & terms):
            for path in definers[term]:
                own[path] += 1 / len(definers[term])
        for path, value in own.items():
            found[path] += min(1.0, value) * (score / tests[0][0]) ** 2 / 2
    return {path: min(1.0, value) for path, value in found.items()}


def _imported(shares: dict[str, float], catalog: Catalog, index: Index) -> dict[str, float]:
    found: defaultdict[str, float] = defaultdict(float)
    for path, targets in catalog.imported_by(list(shares), index).items():
        for target in targets:
            found[target] += shares[path] / sqrt(len(targets))
    return {path: min(1.0, value) for path, value in found.items()}


def _touched_together(shares: dict[str, float], groups: list[Group]) -> dict[str, float]:
    """Score files by the cosine of their histories, so a changelog is not related to all."""
    alone: defaultdict[str, float] = defaultdict(float)
    shared: defaultdict[tuple[str, str], float] = defaultdict(float)
    for group, _ in groups:
        for path, weight in group.items():
            alone[path] += weight
        focus = min(1.0, sqrt(8 / max(1.0, sum(group.values()))))
        for leader in shares.keys() & group.keys():
            for path, weight in group.items():
                both = min(weight, group[leader]) * focus
                shared[leader, path] += 0 if path == leader else both
    found: dict[str, float] = {}
    for (leader, path), both in shared.items():
        value = shares[leader] * both / (sqrt(alone[leader] * alone[path]) + 1)
        found[path] = max(found.get(path, 0), value)
    # The best file gains as much as any file related to it, so that none overtakes it this way.
    return found | dict.fromkeys(list(shares)[:1], max(found.values())) if found else {}

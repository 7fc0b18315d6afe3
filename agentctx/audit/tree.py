"""The ledger as a tree: causes, opening down to the file, command or server."""

from dataclasses import dataclass, field
from operator import add

from agentctx.api.audit import LedgerLine
from agentctx.audit.causes import LABELS
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import SEPARATOR, Namer
from agentctx.core.totals import dollars


@dataclass(slots=True)
class _Node:
    amounts: list[int]  # A row of the ledger. A team's has only tokens and cost.
    children: dict[str, "_Node"] = field(default_factory=dict)


def tree(stats: SessionStats, name: Namer, breadth: int) -> list[LedgerLine]:
    """Return the ledger's top lines. Children add up to their parent: the smaller are pooled."""
    nothing = [0] * len(next(iter(stats.ledger.values()), ()))
    root = _Node(nothing, {"unattributed": _Node(nothing)} if stats.ledger else {})
    for cause, amounts in stats.ledger.items():
        node = root
        for part in cause.split(SEPARATOR):
            node = node.children.get(part) or node.children.setdefault(part, _Node(nothing))
            node.amounts = list(map(add, node.amounts, amounts))
    return [
        _line(LABELS[cause], node, name, breadth) | {"cause": cause}
        for cause, node in _ranked(root)
    ]


def _ranked(node: _Node) -> list[tuple[str, _Node]]:
    children = node.children.items()
    return sorted(children, key=lambda item: (-item[1].amounts[1], -item[1].amounts[0], item[0]))


def _line(label: str, node: _Node, name: Namer, breadth: int) -> LedgerLine:
    tokens, cost, *new = node.amounts
    line: LedgerLine = {"label": label, "tokens": tokens, "cost_usd": dollars(cost)}
    if new:
        line["new"] = {"tokens": new[0], "cost_usd": dollars(new[1])}
        line["carried"] = {"tokens": tokens - new[0], "cost_usd": dollars(cost - new[1])}
    if shown := _ranked(node)[:breadth]:
        line["children"] = [_line(name(part), child, name, breadth) for part, child in shown]
        columns = zip(node.amounts, *(child.amounts for _, child in shown), strict=True)
        if any(rest := [whole - sum(parts) for whole, *parts in columns]):
            more = len(node.children) - len(shown)
            line["children"].append(
                _line(f"{more} more" if more else "other", _Node(rest), name, 0)
            )
    return line

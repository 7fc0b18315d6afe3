"""The ledger as a tree: causes, opening down to the file, command or server."""

from dataclasses import dataclass, field

from agentctx.api.audit import LedgerLine
from agentctx.audit.causes import LABELS
from agentctx.audit.stats import SessionStats
from agentctx.audit.subjects import SEPARATOR, Namer
from agentctx.core.totals import dollars


@dataclass(slots=True)
class _Node:
    tokens: int = 0
    cost: int = 0
    children: dict[str, "_Node"] = field(default_factory=dict)


def tree(stats: SessionStats, name: Namer, breadth: int) -> list[LedgerLine]:
    """Return the ledger's lines. Children add up to their parent; beyond `breadth` they pool."""
    root = _Node(children={"unattributed": _Node()} if stats.ledger else {})
    for cause, (tokens, cost) in stats.ledger.items():
        node = root
        for part in cause.split(SEPARATOR):
            node = node.children.get(part) or node.children.setdefault(part, _Node())
            node.tokens += tokens
            node.cost += cost
    return [
        _line(LABELS[cause], node, name, breadth) | {"cause": cause}
        for cause, node in _ranked(root)
    ]


def _ranked(node: _Node) -> list[tuple[str, _Node]]:
    return sorted(node.children.items(), key=lambda item: (-item[1].cost, -item[1].tokens, item[0]))


def _line(label: str, node: _Node, name: Namer, breadth: int) -> LedgerLine:
    line: LedgerLine = {"label": label, "tokens": node.tokens, "cost_usd": dollars(node.cost)}
    if shown := _ranked(node)[:breadth]:
        line["children"] = [_line(name(part), child, name, breadth) for part, child in shown]
        rest = _Node(
            node.tokens - sum(child.tokens for _, child in shown),
            node.cost - sum(child.cost for _, child in shown),
        )
        if rest.tokens or rest.cost:
            more = len(node.children) - len(shown)
            line["children"].append(_line(f"{more} more" if more else "other", rest, name, 0))
    return line

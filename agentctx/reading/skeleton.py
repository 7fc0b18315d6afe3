"""The `skeleton` strategy: each definition's signature, with the lines that it spans."""

from agentctx.reading import pages
from agentctx.reading.document import Document

SIGNATURE = 8  # Lines.
WIDEST = 160


def skeleton(document: Document, budget: int) -> str:
    """Return the signatures. To fit, they shrink to a line, and then the innermost ones go."""
    definitions, depths = document.outline.definitions, list[int]()
    for each in definitions:
        depths.append(depths[each.parent] + 1 if each.parent >= 0 else 0)
    rows = [_row(document, index, SIGNATURE) for index in range(len(definitions))]
    if sum(map(len, rows)) + len(rows) > budget:
        rows = [_row(document, index, 1) for index in range(len(definitions))]
    kept, lines = set(), set()
    priorities = [(depths[i], each.kind == "constant") for i, each in enumerate(definitions)]
    for index in sorted(range(len(rows)), key=priorities.__getitem__):
        if definitions[index].line not in lines and (budget := budget - len(rows[index]) - 1) >= 0:
            kept.add(index)
        lines.add(definitions[index].line)
    if not kept:
        return ""
    more = f", and {len(lines) - len(kept):,} more signatures" if len(lines) > len(kept) else ""
    first = definitions[min(kept)]
    return "\n".join(
        [
            *(rows[index] for index in sorted(kept)),
            f"[An outline of {len(document.lines):,} lines. Left out: the bodies{more}. Get "
            f'some with lines="{pages.span(first.start, first.end)}" or a query, or all with '
            "full=true.]",
        ]
    )


def _row(document: Document, index: int, most: int) -> str:
    each = document.outline.definitions[index]
    has_signature = each.kind not in ("section", "constant")
    last = min(each.head, each.line + most - 1) if has_signature else each.line
    shown = [pages.narrowed(line, width=WIDEST) for line in document.lines[each.line - 1 : last]]
    if document.format == "notebook":
        shown = [each.name]
    return f"{pages.span(each.start, each.end)}: " + "\n".join(shown)

"""Blocks as plain text in few tokens, for an agent: nothing is wrapped, padded or spaced."""

from collections.abc import Iterable, Iterator

from agentctx.core.text import safe, safe_lines
from agentctx.views import blocks as b


def render(blocks: Iterable[b.Block]) -> str:
    return "\n".join(line for block in b.simplified(blocks) for line in _lines(block))


def _lines(block: b.Simple) -> Iterator[str]:
    match block:
        case b.Title(text) | b.Heading(text) | b.Note(text) | b.Line(text):
            yield safe(text)
        case b.Paragraph(text, lead=lead):
            yield safe(lead + text)
        case b.Command(text, label):
            yield safe(f"{label}: {text}" if label else text)
        case b.Verbatim(text):
            yield safe_lines(text)
        case b.Table(header, rows, footer):
            for row in filter(None, (header, *rows, footer)):
                yield safe(" | ".join(cell for cell in row if cell and isinstance(cell, str)))

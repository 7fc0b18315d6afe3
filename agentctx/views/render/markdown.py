"""Blocks as Markdown, in which no text becomes a link, a tag or a mention."""

import re
from collections.abc import Iterable, Sequence

from agentctx.core.text import fenced, safe, safe_lines
from agentctx.views import blocks as b

CODE = re.compile(r"(?<!`)`([^`]+)`(?!`)")
_SPECIAL = re.compile(r"[\\`*\[\]<>|~&!#@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//)|(?<=www)\.")


def render(blocks: Iterable[b.Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, b.Card):
            parts += [f"### {escape(block.heading())}", *map(_block, b.simplified(block.body))]
        else:
            parts += map(_block, b.simplified([block]))
    return "\n\n".join(filter(None, parts)) + "\n"


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", safe(text))


def _block(block: b.Simple) -> str:
    match block:
        case b.Title(text):
            return f"# {escape(text)}"
        case b.Heading(text):
            return f"## {escape(text)}"
        case b.Paragraph(text, tone, _, lead, quotes):
            strong = "**" if tone in ("strong", "accent", "bad") else ""
            return f"{escape(lead)}{strong}{escape(text) if quotes else _prose(text)}{strong}"
        case b.Note(text) | b.Line(text):
            return _prose(text)
        case b.Command(text, label):
            return (f"{escape(label)}:\n\n" if label else "") + fenced(safe(text))
        case b.Verbatim(text):
            return fenced(safe_lines(text))
        case b.Table(header, rows, footer) if header or rows:
            rule = ["--:" if side == ">" else "---" for side in block.sides()]
            body = map(_row, filter(None, (*rows, footer)))
            return "\n".join([_row(header or [""] * len(rule)), f"| {' | '.join(rule)} |", *body])
    return ""


def _prose(text: str) -> str:
    parts = CODE.split(safe(text).strip())
    return "".join(f"`{part}`" if index % 2 else escape(part) for index, part in enumerate(parts))


def _row(cells: Sequence[str | b.Bar]) -> str:
    texts = (
        "█" * round(10 * each.share) if isinstance(each, b.Bar) else escape(each) for each in cells
    )
    return f"| {' | '.join(texts)} |"

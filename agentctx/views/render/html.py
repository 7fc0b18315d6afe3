"""Blocks as one self-contained HTML page, in which no text becomes markup."""

from collections.abc import Iterable, Iterator

from agentctx.core.text import safe_lines
from agentctx.views import blocks as b
from agentctx.views.render import markup
from agentctx.views.render.markdown import CODE
from agentctx.views.render.markup import Html, tag


def render(blocks: Iterable[b.Block]) -> str:
    """Return the page. Its title is that of the first Title."""
    blocks = list(blocks)
    title = next((each.text for each in blocks if isinstance(each, b.Title)), "agentctx")
    return markup.page(title, map(element, blocks))


def element(block: b.Block) -> Html:
    match block:
        case b.Title(text):
            title, _, subject = text.partition(": ")
            return tag("header", tag("h1", title), tag("p", subject))
        case b.Heading(text):
            return tag("h2", text)
        case b.Paragraph(text, tone, _, lead, quotes):
            inside = tag("span", text if quotes else _prose(text))
            return tag("p", tag("small", lead) if lead else "", inside, class_=f"prose {tone}")
        case b.Note(text):
            return tag("p", _prose(text), class_="note")
        case b.Line(text):
            return tag("p", text)
        case b.Command(text, label):
            return tag("p", f"{label}: " if label else "", tag("code", text), class_="command")
        case b.Verbatim(text):
            return tag("pre", (tag("div", line) for line in safe_lines(text).split("\n")))
        case b.Table(header, rows, footer) if header or rows:
            body = [list(map(_cell, row)) for row in rows]
            if footer:
                body.append([tag("strong", cell) for cell in footer])
            return markup.table(header, body, block.sides())
        case b.Tiles(figures):
            tiles = (tag("div", tag("strong", value), tag("span", name)) for value, name in figures)
            return tag("div", tiles, class_="tiles")
        case b.Card(title, amount, body):
            heading = tag("h3", title, tag("span", amount, class_="worth"))
            return tag("article", heading, map(element, body))
        case b.Picture(drawn):
            return tag("div", drawn)
    return Html()


def _prose(text: str) -> Iterator[str]:
    for index, part in enumerate(CODE.split(text)):
        yield tag("code", part) if index % 2 else part


def _cell(cell: str | b.Bar) -> str:
    if isinstance(cell, b.Bar):
        return tag("i", class_=f"share {cell.colour}", style=f"--share:{cell.share:.3f}")
    return cell

"""The page of the plan: its fixes, and all other advice, each with its saving curve."""

from collections.abc import Iterator

from agentctx.api.advice import Advised, Finding
from agentctx.core.formats import count, money
from agentctx.views import advice
from agentctx.views.blocks import Block, Card, Heading, Note, Picture, Table
from agentctx.views.render import html
from agentctx.views.render.markup import Html, tag


def blocks(advised: Advised) -> Iterator[Block]:
    findings = advised["findings"]
    yield from advice.plan(advised)
    yield Note(advice.REPLAYED if findings else "No findings.")
    yield from (_card(each) for each in findings if each["in_plan"])
    for heading, more in (
        ("Other things to change", [each for each in findings if not each["in_plan"]]),
        ("Savings that trade quality or speed", advised["trade_offs"]),
    ):
        if more:
            yield Heading(heading)
            yield from map(_card, more)


def _card(finding: Finding) -> Card:
    """Return the finding's card, with a chart in place of the table of its curve."""
    card = advice.card(finding)
    body = [_charted(finding, each) if isinstance(each, Table) else each for each in card.body]
    return card._replace(body=body)


def _charted(finding: Finding, table: Table) -> Picture:
    legend = "The saving at each value that was replayed, from the low end to the likely one"
    figures = tag("details", tag("summary", legend), html.element(table))
    return Picture([_curve(finding), figures], [table])


def _curve(finding: Finding) -> Html:
    points = finding["curve"]
    likely, low = ([each[end] for each in points] for end in ("saving_usd", "saving_low_usd"))
    top, bottom = max(0, *likely, *low), min(0, *likely, *low)

    def depth(usd: float) -> float:
        return 100 * (top - usd) / (top - bottom or 1)

    def line(savings: list[float]) -> list[str]:
        return [f"{index + 0.5},{depth(usd):.1f}" for index, usd in enumerate(savings)]

    drawing = tag(
        "svg",
        tag("polygon", points=" ".join(line(likely) + line(low)[::-1])),
        tag("line", x1=0, x2=len(points), y1=f"{depth(0):.1f}", y2=f"{depth(0):.1f}"),
        tag("polyline", points=" ".join(line(likely))),
        viewBox=f"0 0 {len(points)} 100",
        preserveAspectRatio="none",
    )
    columns = (
        tag(
            "div",
            tag("b", tag("span", money(usd)), style=f"top:{depth(usd):.1f}%"),
            tag("small", count(point["value"])),
            class_="chosen" if usd == finding["saving_usd"] else None,
        )
        for point, usd in zip(points, likely, strict=True)
    )
    return tag("div", drawing, columns, class_="saving", aria_hidden="true")

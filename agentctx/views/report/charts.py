"""The report's pictures. They are plain HTML and SVG, so they scale and follow the theme."""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

from agentctx.api.audit import LedgerLine
from agentctx.api.report import ChartedSession
from agentctx.api.usage import Row
from agentctx.core.formats import count, money, percent, plural, session_name, spend
from agentctx.core.totals import PlainTotals
from agentctx.views.ledger import share
from agentctx.views.render.markup import Html, tag
from agentctx.views.totals import cost, tokens

MOST_BARS = 92


def spend_by_day(days: Sequence[Row], totals: PlainTotals) -> Html:
    """Return a bar for each day, or for each run of days in a long history."""
    priced = bool(totals["cost_usd"])
    show = money if priced else count
    first, last = (date.fromisoformat(days[end]["key"]) for end in (0, -1))
    span = math.ceil(((last - first).days + 1) / MOST_BARS)
    sums = [0.0] * ((last - first).days // span + 1)
    for day in days:
        index = (date.fromisoformat(day["key"]) - first).days // span
        sums[index] += day["cost_usd"] if priced else tokens(day)
    top = _ceiling(max(sums))
    starts = [first + timedelta(days=index * span) for index in range(len(sums))]
    each = "day" if span == 1 else f"{span} days"
    bars = (
        tag("div", tag("i", style=f"height:{value / top:.2%}"), title=f"{start}: {show(value)}")
        for start, value in zip(starts, sums, strict=True)
    )
    ends = [str(first), f"{'Cost' if priced else 'Tokens'} per {each}", str(last)]
    return _plot(tag("div", bars, class_="bars"), top, show, ends)


def contexts(sessions: Sequence[ChartedSession]) -> Iterator[Html]:
    """Yield a legend, and a figure of each session's context."""
    marks = ("break", "cache break"), ("compaction", "compaction")
    legend = (tag("span", tag("b", class_=f"mark {kind}"), name) for kind, name in marks)
    yield tag("p", "Context size by request", legend, class_="note legend")
    yield tag("div", map(_figure, sessions), class_="sessions")


def _figure(session: ChartedSession) -> Html:
    project = session["project"].rpartition("/")[2]
    about = " · ".join(filter(None, [session["agent"], project, session["started"][:10]]))
    names = tag("code", session_name(session["id"], session["title"])), tag("small", about)
    caption = tag("figcaption", names, tag("strong", spend(session["totals"])))
    return tag("figure", caption, _context(session))


def _context(session: ChartedSession) -> Html:
    """Return the context's size by request, with a mark wherever the cache was lost."""
    sizes = session["context"] or [0]
    top, last = _ceiling(max(sizes)), max(1, len(sizes) - 1)
    points = " ".join(
        f"{100 * index / last:.2f},{100 - 100 * size / top:.1f}"
        for index, size in enumerate(sizes if sizes[1:] else sizes * 2)
    )
    curve = tag(
        "svg",
        tag("polygon", points=f"0,100 {points} 100,100"),
        tag("polyline", points=points),
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        role="img",
        aria_label=f"Context size, peaking at {count(max(sizes))} tokens",
    )
    marks = (
        tag(
            "b",
            class_="mark compaction" if mark["cause"] == "compaction" else "mark break",
            style=f"left:{mark['index'] / last:.2%};bottom:{sizes[mark['index']] / top:.2%}",
            title=f"Request {mark['index'] + 1}: {mark['cause']}, {money(mark['extra_usd'])} extra",
        )
        for mark in session["marks"]
    )
    ends = ["", plural(len(sizes), "request"), ""]
    return _plot(tag("div", curve, marks, class_="curve"), top, count, ends)


def flame(ledger: list[LedgerLine], totals: PlainTotals) -> Iterator[Html]:
    """Yield the ledger as a flame graph, and the line in which `flame.js` describes a part."""
    whole = LedgerLine(
        label="Everything", tokens=tokens(totals), cost_usd=totals["cost_usd"], children=ledger
    )
    yield tag("div", _frames([whole], totals), id="flame")
    hint = "Point at a part for its figures. Click it to zoom in, and a row above it to go back."
    yield tag("p", hint, id="pointed", class_="note")


def _frames(lines: Sequence[LedgerLine], totals: PlainTotals) -> Iterator[Html]:
    whole = sum(share(line, totals) for line in lines)
    for line in lines:
        if not (part := share(line, totals)):
            continue
        amount = money(line["cost_usd"]) if totals["cost_usd"] else count(line["tokens"])
        about = (
            f"{line['label']}: {cost(line['cost_usd'], totals)}, "
            f"{count(line['tokens'])} tokens, {percent(part)} of all"
        )
        yield tag(
            "div",
            tag("button", tag("span", line["label"], " ", tag("small", amount)), title=about),
            tag("div", _frames(line.get("children", ()), totals), class_="parts"),
            class_=f"frame {line.get('cause', '')}".strip(),
            style=f"--share:{part / whole:.4%}",
        )


def _plot(inside: Html, top: float, show: Callable[[float], str], ends: list[str]) -> Html:
    scale = tag("div", (tag("span", show(top * part)) for part in (1, 0.5, 0)), class_="scale")
    below = tag("div", (tag("span", each) for each in ends), class_="ends")
    return tag("div", scale, inside, below, class_="plot")


def _ceiling(value: float) -> float:
    """Return a round number at or above the value."""
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if step * unit >= value)

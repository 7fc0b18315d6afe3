"""The report as one self-contained HTML file."""

from collections.abc import Iterator

from agentctx.core import phrases
from agentctx.core.formats import count, percent, spend
from agentctx.core.phrases import Plain
from agentctx.views.render import markup
from agentctx.views.render.markup import Html, prose, table, tag
from agentctx.views.report import charts


def render(result: Plain) -> str:
    return markup.page(f"Token audit: {phrases.scope(result['scope'])}", _sections(result))


def tiles(figures: list[tuple[str, str]]) -> Html:
    cards = (tag("div", tag("strong", value), tag("span", name)) for name, value in figures)
    return tag("div", cards, class_="tiles")


def advice(finding: Plain) -> Html:
    return tag(
        "li",
        tag("h3", finding["title"], tag("span", phrases.worth(finding), class_="worth")),
        tag("p", finding["evidence"], " ", tag("small", f"({phrases.sample(finding)})")),
        tag(
            "dl",
            [tag("dt", "Fix"), tag("dd", prose(finding["fix"]))],
            [tag("dt", "Verify"), tag("dd", prose(finding["verify"]))],
        ),
    )


def section(title: str, note: str, *body: str) -> Html:
    return tag("section", tag("h2", title), tag("p", note, class_="note") if note else "", *body)


def _sections(result: Plain) -> Iterator[Html]:
    totals, metrics = result["totals"], result["metrics"]
    if result["demo"]:
        yield tag("p", phrases.DEMO, class_="demo")
    yield tag("header", tag("h1", "Token audit"), tag("p", phrases.scope(result["scope"])))
    if not metrics["sessions"]:
        yield tag("p", prose(phrases.nothing_here(result["sessions_elsewhere"])))
        return
    yield tiles(
        [
            ("spent", spend(totals) if totals["requests"] else "not recorded"),
            ("sessions", f"{metrics['sessions']:,}"),
            ("requests", f"{totals['requests']:,}"),
            ("tokens", count(phrases.tokens(totals))),
            ("of input from cache", percent(metrics["cache_read_share"])),
        ]
    )
    yield tag("p", " ".join(phrases.audit_caveats(result)), class_="note")
    if result["ledger"]:
        yield section(
            "Where it went",
            f"Click a part to zoom in, and a row above it to go back. {phrases.SPLIT}",
            charts.flame(result["ledger"], totals),
            tag("p", "Point at a part for its figures.", id="pointed", class_="note"),
            _ledger(result),
        )
    findings = tag("ol", map(advice, result["findings"]), class_="findings")
    note = "No token is counted in two findings." if result["findings"] else "No findings."
    yield section("What to change", note, findings)
    if result["days"]:
        yield section("Spend over time", "", charts.spend(result["days"], totals))
        yield section(
            "Context in the dearest sessions",
            "",
            tag(
                "p",
                [tag("b", class_="mark break"), "cache break"],
                [tag("b", class_="mark compaction"), "compaction"],
                class_="note legend",
            ),
            tag("div", map(_session, result["sessions"]), class_="sessions"),
        )
    yield section("Metrics", "", table((), phrases.metric_rows(metrics, totals), "<><"))
    yield tag("footer", f"Made by agentctx on {result['made_at'][:10]}.")


def _ledger(result: Plain) -> Html:
    totals = result["totals"]
    rows = (
        [
            tag("span", tag("i", class_=f"swatch {line['cause']}"), line["label"]),
            phrases.cost(line["cost_usd"], totals),
            percent(phrases.share(line, totals)),
            count(line["tokens"]),
            phrases.largest(line),
        ]
        for line in result["ledger"]
    )
    return table(["Cause", "Cost", "Share", "Tokens", "Largest part"], rows, "<>>><")


def _session(session: Plain) -> Html:
    project = session["project"].rpartition("/")[2]
    about = " · ".join(filter(None, [session["agent"], project, session["started"][:10]]))
    caption = tag(
        "figcaption",
        [tag("code", session["id"][:8]), tag("small", about)],
        tag("strong", spend(session["totals"])),
    )
    return tag("figure", caption, charts.context(session))

"""A comparison as a page, and as a card to share."""

from collections.abc import Iterator

from agentctx.core.formats import percent
from agentctx.core.phrases import Plain
from agentctx.rig.counterfactual import wording
from agentctx.rig.counterfactual.pairs import ARMS, Runs
from agentctx.router import card
from agentctx.views.blocks import Tiles
from agentctx.views.render import html, markup
from agentctx.views.render.markup import Html, tag

LONGEST = 20_000  # Characters of an answer on the page. Its file has all of it.


def as_html(result: Plain, task: str, runs: Runs) -> str:
    return markup.page(wording.title(result), _sections(result, task, runs))


def as_card(result: Plain) -> str:
    """It has nothing from the context, not even its name."""
    whole, routed, basis = wording.tokens(result)
    exact, rules = (wording.recalled(result["routed"][check]) for check in ("exact", "rules"))
    lines = [
        f"Exact values: {exact}. Rules: {rules}.",
        f"{wording.scope(result)}: {result['verdict']['verdict']}",
    ]
    return card.svg(f"Whole against routed context ({basis})", whole, routed, lines)


def _sections(result: Plain, task: str, runs: Runs) -> Iterator[Html]:
    if result["simulated"]:
        yield tag("p", wording.SIMULATED, class_="bad")
    yield tag("header", tag("h1", wording.title(result)), tag("p", wording.scope(result)))
    size, what = wording.change(result)
    yield html.element(
        Tiles(
            [
                (size, what),
                (wording.recalled(result["routed"]["exact"]), "exact values, routed"),
                (wording.recalled(result["routed"]["rules"]), "rules, routed"),
                (percent(result["similarity"]), "of the answers' words are shared"),
            ]
        )
    )
    yield tag("p", tag("strong", wording.verdict(result)))
    yield tag("p", " ".join(wording.caveats(result)), class_="note")
    yield markup.table(wording.COLUMNS, wording.rows(result), "<>>")
    if missed := [[who, tag("code", what)] for who, what in wording.misses(result)]:
        yield _section("Missed", "", markup.table(("By", "What"), missed, "<<"))
    answers = (
        tag("figure", tag("strong", label), _quoted(runs[arm][0].reply.text))
        for arm, label in zip(ARMS, wording.COLUMNS[1:], strict=True)
    )
    first = "Those of the first pair." if result["pairs"] > 1 else ""
    yield _section("Answers", first, tag("div", answers, class_="sessions"))
    yield _section("Task", "The last message of both requests.", tag("figure", _quoted(task)))
    hashes = [
        ("Task", result["task_sha256"]),
        *((f"{arm}-request.json", result[arm]["request_sha256"]) for arm in ARMS),
        ("Cache key", result["controls"]["prompt_cache_key_sha256"]),
    ]
    listed = [[name, tag("code", digest)] for name, digest in hashes if digest]
    yield _section("SHA-256", "", markup.table((), listed, "<>"))
    link = {"href": "routed-artifacts/report.html", "style": "color:var(--accent)"}
    plan = tag("a", "How each block was routed", **link)
    yield tag("footer", plan, ". This page quotes the context, so share only the card.")


def _section(title: str, note: str, body: str) -> Html:
    return tag("section", tag("h2", title), tag("p", note, class_="note"), body)


def _quoted(text: str) -> Html:
    lines = (text[:LONGEST] + "…" * (len(text) > LONGEST)).split("\n")
    style = "display:block;min-height:1lh;white-space:pre-wrap"
    return tag("div", (tag("code", line, style=style) for line in lines))

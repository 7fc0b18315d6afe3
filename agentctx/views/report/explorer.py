"""The report as one page to explore. The scripts in `page/` draw whatever follows the filter."""

from collections.abc import Iterable, Iterator
from importlib import resources

from agentctx.api.explorer import Explorable
from agentctx.api.report import Report
from agentctx.core.formats import minute
from agentctx.views import advice, audit, ledger
from agentctx.views.blocks import Block, Heading, Note, Paragraph, Title
from agentctx.views.commits import BASES, FATES, SPLIT
from agentctx.views.render import html, markup
from agentctx.views.render.markup import Html, tag
from agentctx.views.report import document, embedded, limits, plan
from agentctx.views.scope import DEMO, scope
from agentctx.views.totals import caveats

# They are joined into one script, in this order.
SCRIPTS = """
    format elements address history plots filters causes sessions work commits limits requests
    prompts session pages
"""
STYLES = "layout charts"


def explorer(found: Explorable, redacted: bool) -> str:
    result = found["report"]
    if "sessions_elsewhere" in result:
        return html.render(document.report(result))
    title = f"Token audit: {scope(result['scope'])}"
    whole = f"This page does not follow the filter. It covers {scope(result['scope'])}."
    read = f"As of {minute(found['limits']['at'])}, for all projects and whatever the filter."
    body = [
        html.element(Title(title)),
        html.element(Paragraph(DEMO, "bad")) if result.get("demo") else "",
        tag("noscript", tag("style", Html("[data-page] { display: block !important; }"))),
        tag("noscript", tag("p", "Filters, days and sessions need JavaScript.", class_="note")),
        tag("nav", id="tabs", aria_label="Pages"),
        tag("form", id="filters", hidden="", aria_label="Filter"),
        _fixed("limits", read, limits.blocks(found["limits"])),
        tag("div", id="view"),
        _fixed("plan", whole, plan.blocks(result)),
        _fixed("metrics", whole, _metrics(result)),
        tag("footer", map(html.element, _remarks(result))),
        markup.data("data", _data(found, redacted)),
    ]
    return markup.page(title, body, _joined(STYLES, "css"), _joined(SCRIPTS, "js"))


def _data(found: Explorable, redacted: bool) -> dict[str, object]:
    fixes = found["report"]["plan"]
    return {
        **embedded.embedded(found),
        "demo": found["report"].get("demo", False),
        "redacted": redacted,
        "plan": advice.plan_amount(fixes) if fixes and fixes["fixes"] else None,
        "words": {"fates": FATES, "bases": BASES, "split": SPLIT},
    }


def _fixed(page: str, notice: str, blocks: Iterable[Block]) -> Html:
    """Return a part of a page whose figures do not follow the filter, with a notice of that."""
    said = tag("p", notice, class_="unfiltered")
    return tag("section", said, map(html.element, blocks), data_page=page, hidden="")


def _metrics(result: Report) -> Iterator[Block]:
    yield from audit.metrics(result)
    if result["ledger"]:
        yield Heading("New and resent tokens")
        yield ledger.table(result, title="Cause")


def _remarks(result: Report) -> Iterator[Note]:
    said = " ".join(caveats(result, result["metrics"]["unmeasured_sessions"]))
    yield Note(f"About the whole report, whatever the filter: {said}")
    yield Note(f"{ledger.SPLIT} Made by agentctx on {result['made_at'][:10]}.")


def _joined(names: str, ending: str) -> str:
    folder = resources.files(__package__) / "page"
    return "\n".join((folder / f"{name}.{ending}").read_text("utf-8") for name in names.split())

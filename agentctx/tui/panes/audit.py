"""What was spent, on what, and what to change."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from textual.widget import Widget

from agentctx.core import phrases
from agentctx.core.formats import count, percent
from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import Page, Pane

TOP = 3
BAR = 10


class Audit(Pane):
    TITLE = "Audit"
    BINDINGS = [("w", "app.open('waste')", "Waste")]

    def parts(self) -> Iterable[Widget]:
        self.page = Page()
        yield self.page

    def questions(self, view: Filters) -> list[Question]:
        return [("audit", view.scope())]

    def show(self, *results: Result) -> str | None:
        (audit,) = results
        if not audit["metrics"]["sessions"]:
            return prose.no_sessions(audit)
        self.page.put(_overview(audit))
        return None


def _overview(audit: Result) -> Iterator[RenderableType]:
    totals, found = audit["totals"], audit["findings"]
    yield prose.say(phrases.headline(totals, audit["metrics"]["sessions"]), "bold")
    if audit["scope"]["project"]:
        yield prose.note(audit["scope"]["project"])
    yield from causes(audit)
    yield prose.heading("What to change (press 4 for fixes)" if found else "No findings.")
    for number, finding in enumerate(found[:TOP], 1):
        yield prose.say(f"{number}. {finding['title']}: {phrases.worth(finding)}", "bold cyan")
        yield prose.say(finding["fix"])
    yield prose.heading("Metrics")
    yield prose.table((), phrases.metric_rows(audit["metrics"], totals), "<><")
    yield prose.say()
    yield from map(prose.note, caveats(audit))
    if audit["ingest"]["skipped"].get("may_be_short"):
        yield prose.note("Totals may be short: `agentctx sources` says what was skipped.")


def causes(result: Result) -> Iterator[RenderableType]:
    if not (lines := result["ledger"]):
        return
    totals = result["totals"]
    widest = max(phrases.share(line, totals) for line in lines) or 1
    rows = [
        [
            line["label"],
            phrases.cost(line["cost_usd"], totals),
            percent(share := phrases.share(line, totals)),
            prose.say(prose.bar(share / widest, BAR), "cyan"),
            count(line["tokens"]),
            phrases.largest(line),
        ]
        for line in lines
    ]
    yield prose.say()
    yield prose.table(["Where it went", "Cost", "", "", "Tokens", "Largest part"], rows, "<>><><")


def caveats(result: Result) -> list[str]:
    return [phrases.SPLIT] * bool(result["ledger"]) + phrases.audit_caveats(result)

"""How fresh the repository's context is, and how large."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from textual.widget import Widget

from agentctx.core import context_phrases as wording
from agentctx.core.formats import shorten
from agentctx.tui import prose
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import ELSEWHERE, Page, Pane
from agentctx.tui.view import View


class Health(Pane):
    TITLE, REMEDY = "Health", ELSEWHERE
    BINDINGS = [("s", "app.do('sync')", "Sync")]

    def parts(self) -> Iterable[Widget]:
        self.page = Page()
        yield self.page

    def questions(self, view: View) -> list[Question]:
        return [("health", view.checkout())]

    def covered(self, view: View) -> str:
        return view.described_checkout()

    def show(self, *results: Result) -> str | None:
        (health,) = results
        if not health["initialised"]:
            return "\n".join([health["root"], *health["problems"], "Or press x, and set it up."])
        self.page.put(_report(health))
        return None


def _report(health: Result) -> Iterator[RenderableType]:
    yield prose.say(wording.staleness(health["staleness"]), "bold")
    yield prose.note(f"{health['root']}/{health['folder']}")
    yield prose.say(wording.knowledge(health))
    if health["pending_decisions"] or health["pending_gotchas"]:
        yield prose.say("Press 6 to review them here.", "cyan")
    for problem in (*health["problems"], *wording.outdated(health), *health["warnings"]):
        yield prose.say(problem, "yellow")
    if health["task"]:
        yield prose.say(f"Task: {shorten(health['task'], 200)}")
    yield prose.say()
    yield prose.table(wording.BUDGET_COLUMNS, wording.budget_rows(health), "<>><")
    yield prose.note(f"\n{wording.counting(health)}")
    if unhooked := wording.hooks(health):
        yield prose.say(unhooked)

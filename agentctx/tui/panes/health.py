"""How fresh the repository's context is, and how large."""

from collections.abc import Iterable, Iterator
from typing import cast

from rich.console import RenderableType
from textual.widget import Widget

from agentctx.api import context as api
from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import ELSEWHERE, Page, Pane
from agentctx.views import context as views
from agentctx.views.render import terminal


class Health(Pane):
    TITLE, REMEDY = "Health", ELSEWHERE
    BINDINGS = [("s", "app.do('sync')", "Sync")]

    def parts(self) -> Iterable[Widget]:
        self.page = Page()
        yield self.page

    def questions(self, view: Filters) -> list[Question]:
        return [("health", view.checkout())]

    def covered(self, view: Filters) -> str:
        return view.described_checkout()

    def show(self, *results: Result) -> str | None:
        (health,) = results
        if not health["initialised"]:
            return "\n".join([health["root"], *health["problems"], "Or press x, and set it up."])
        self.page.put(_report(health))
        return None


def _report(health: Result) -> Iterator[RenderableType]:
    yield prose.note(f"{health['root']}/{health['folder']}")
    yield terminal.Page(views.health(cast(api.Health, health)))
    yield from (prose.say(warning, "yellow") for warning in health["warnings"])
    if health["pending_decisions"] or health["pending_gotchas"]:
        yield prose.say("Press 6 to review them here.", "cyan")

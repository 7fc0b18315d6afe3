"""The daemon's recent alerts."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from textual.widget import Widget
from textual.widgets import Static

from agentctx.core.formats import minute
from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import Listing
from agentctx.tui.rows import Row


class Alerts(Listing):
    TITLE = "Alerts"
    BINDINGS = [("enter", "open", "Session")]

    def parts(self) -> Iterable[Widget]:
        self._muted = Static(markup=False)
        return self._muted, *super().parts()

    def questions(self, view: Filters) -> list[Question]:
        return [("alerts", {})]

    def covered(self, view: Filters) -> str:
        return "last 14 days, all projects"

    def show(self, *results: Result) -> str | None:
        (listed,) = results
        self.items = {(e["at"], e["kind"], e["session"], e["line"]): e for e in listed["alerts"]}
        rows = [
            Row(key, [minute(e["at"]), e["kind"], e["line"]], "yellow" * e["in_force"])
            for key, e in self.items.items()
        ]
        muted = "Alerts are muted, or some of them. Press x to unmute." * bool(listed["mutes"])
        self._muted.update(prose.say(muted, "yellow"))
        self._muted.display = bool(muted)
        self.rows.fill(["When", "Kind", "Alert"], rows, "<<<", 2)
        if rows:
            return None
        if not listed["enabled"]:
            return "Alerts are off: the settings have `enabled = false` under [alerts]."
        return (
            "No alerts in the last 14 days. They come from the daemon, which "
            f"`agentctx daemon install` keeps running.\n\n{muted}"
        )

    def describe(self, item: Result) -> Iterator[RenderableType]:
        yield prose.say(f"{item['line']}.", "bold")
        if item["in_force"]:
            yield prose.say(f"In force. {item['advice']}")
        if item["session"]:
            yield prose.note(f"{item['project'] or 'Session'} ({item['session'][:8]})")
        if item["held"]:
            yield prose.note(f"Not announced: {item['held']}")
        if item["error"]:
            yield prose.say(f"Not delivered. {item['error']}", "yellow")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or self.results is None or bool(self.item.get("session"))

    def action_open(self) -> None:
        if native := self.item.get("session"):
            self.dashboard.open_session(native)

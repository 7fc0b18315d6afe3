"""The daemon's recent alerts."""

from collections.abc import Hashable, Iterable

from textual.widget import Widget
from textual.widgets import Static

from agentctx.api import alerts as api
from agentctx.api.base import NoParams
from agentctx.core.formats import minute
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Listing, Message
from agentctx.views import alerts as views
from agentctx.views.blocks import Paragraph, Table
from agentctx.views.render.terminal import Page

MUTED = Paragraph("Alerts are muted, or some of them. Press x to unmute.", "warning")
SOURCE = "They come from the daemon, which `agentctx daemon install` keeps running."


class Alerts(Listing[api.Alerts, api.ListedAlert]):
    TITLE = "Alerts"
    BINDINGS = [("enter", "open", "Session")]

    def parts(self) -> Iterable[Widget]:
        self._muted = Static(Page([MUTED]))
        return self._muted, *super().parts()

    def request(self, filters: Filters) -> Request[api.Alerts]:
        return Call(api.ALERTS, NoParams())

    def covered(self, filters: Filters) -> str:
        return "last 14 days, all projects"

    def show(self, result: api.Alerts) -> Message:
        self._muted.display = bool(result["mutes"])
        items: dict[Hashable, api.ListedAlert] = {
            (each["at"], each["kind"], each["session"], each["line"]): each
            for each in result["alerts"]
        }
        rows = [[minute(each["at"]), each["kind"], each["line"]] for each in items.values()]
        table = Table(["When", "Kind", "Alert"], rows, align="<<<", flexible=2)
        self.fill(table, items, ["warning" if each["in_force"] else "" for each in items.values()])
        if rows:
            return None
        said = Paragraph(f"{views.NONE} {SOURCE}" if result["enabled"] else views.OFF)
        return [said, MUTED] if result["mutes"] else [said]

    def describe(self, item: api.ListedAlert) -> Page:
        return Page(views.alert(item))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or self.result is None or bool(self.item and self.item["session"])

    def action_open(self) -> None:
        if self.item and (native := self.item["session"]):
            self.host.open_session(native)

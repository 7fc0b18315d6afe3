"""A subscription's windows, and what took the points of each."""

from collections.abc import Hashable, Iterable

from textual.widget import Widget
from textual.widgets import Static

from agentctx.api import limits as api
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Listing, Message
from agentctx.views import limits as views
from agentctx.views.blocks import Gap
from agentctx.views.render.terminal import Page


class Limits(Listing[api.Limits, api.LimitWindow]):
    TITLE = "Limits"
    TAB = "audit"
    BINDINGS = [("enter", "open", "Top session"), ("escape", "app.leave", "Back")]

    def parts(self) -> Iterable[Widget]:
        self._now = Static()
        return self._now, *super().parts()

    def request(self, filters: Filters) -> Request[api.Limits]:
        return Call(api.LIMITS, api.LimitsParams(filters.days, agent=filters.agent))

    def covered(self, filters: Filters) -> str:
        return f"Limits: {filters._replace(everywhere=True).described()}"

    def show(self, result: api.Limits) -> Message:
        self._now.update(Page([*views.now(result), Gap()]))
        items: dict[Hashable, api.LimitWindow] = {
            (views.name(each), each["starts_at"]): each for each in reversed(result["windows"])
        }
        self.fill(views.table(list(items.values())), items)
        return None if items else list(views.limits(result))

    def describe(self, item: api.LimitWindow) -> Page:
        if not (result := self.result):
            return Page([])
        return Page([*views.split(item, result["at"]), *views.summaries(result)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or self.result is None or bool(self.item and self.item["sessions"])

    def action_open(self) -> None:
        if self.item and (sessions := self.item["sessions"]):
            self.host.open_session(sessions[0]["id"])

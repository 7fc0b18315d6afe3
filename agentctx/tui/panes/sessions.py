"""The list of sessions."""

from collections.abc import Iterable

from textual.widget import Widget
from textual.widgets import Static

from agentctx.api.sessions import LIST_SESSIONS, ListParams, SessionList
from agentctx.core.formats import plural
from agentctx.tui.filters import Filters
from agentctx.tui.host import Host
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Message, Pane, no_sessions
from agentctx.tui.rows import Rows
from agentctx.views import sessions as views
from agentctx.views.blocks import Note
from agentctx.views.render.terminal import Page

FIRST = 200  # Rows that are fetched until their end comes near.
ORDERS = "latest", "cost", "tokens", "requests", "length", "project", "agent"


class Sessions(Pane[SessionList]):
    TITLE = "Sessions"
    BINDINGS = [
        ("enter", "open", "Open"),
        ("o", "order", "Order"),
        ("slash", "find", "Find"),
        ("u", "units", "Units"),
    ]

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.rows, self._summary = Rows(), Static()
        self._params = ListParams(limit=FIRST)

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.rows

    def request(self, filters: Filters) -> Request[SessionList]:
        return Call(LIST_SESSIONS, self._params._replace(scope=filters.scope()))

    def show(self, result: SessionList) -> Message:
        at_end, sought = (
            len(self.rows.rows) == FIRST == self.rows.cursor + 1,
            self._params.containing,
        )
        keys = [(each["agent"], each["id"]) for each in result["sessions"]]
        self.rows.fill(views.listing(result), keys)
        if at_end and self._params.limit is None:
            self.rows.go_to(result["total"])
        if not result["total"]:
            unmatched = f"No session matches {sought}. Press / to look for another."
            return unmatched if sought else no_sessions(result)
        found = plural(result["total"], "session") + (f" matching {sought}" if sought else "")
        said = f"{found}, by {result['order']}. Measured within the period, at list prices."
        self._summary.update(Page([Note(said)]))
        return None

    def on_mount(self) -> None:
        self.watch(self.rows, "scroll_y", self._fetch_the_rest, init=False)

    def _fetch_the_rest(self) -> None:
        if self._params.limit and self.rows.scroll_y + self.rows.size.height > FIRST * 0.75:
            self._params = self._params._replace(limit=None)
            self.load(quietly=True)

    def action_open(self) -> None:
        if self.result and self.rows.rows:
            self.host.open_session(self.result["sessions"][self.rows.cursor]["id"])

    def action_units(self) -> None:
        self.host.open_units(None)

    def action_order(self) -> None:
        order = ORDERS[(ORDERS.index(self._params.order) + 1) % len(ORDERS)]
        self._start_over(order, self._params.containing)

    def action_find(self) -> None:
        question = "Part of a title, id, project or agent; nothing shows all"
        self.host.ask(question, lambda text: self._start_over(self._params.order, text))

    def _start_over(self, order: str, containing: str) -> None:
        if (order, containing) != (self._params.order, self._params.containing):
            self._params = ListParams(order, containing, limit=FIRST)
            self.rows.clear()
            self.load()

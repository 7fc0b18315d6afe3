"""The list of sessions."""

from collections.abc import Iterable

from textual.widget import Widget
from textual.widgets import Static

from agentctx.core import phrases
from agentctx.core.formats import count, minute, plural, spend
from agentctx.tui import prose
from agentctx.tui.dialogs import Ask
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import Pane
from agentctx.tui.rows import Row, Rows

FIRST = 200  # Rows that are fetched until their end comes near.
ORDERS = "latest", "cost", "tokens", "requests", "length", "project", "agent"
COLUMNS = ["Last active", "Session", "Agent", "Project", "Length", "Reqs", "Tokens", "Cost"]


class Sessions(Pane):
    TITLE = "Sessions"
    BINDINGS = [("enter", "open", "Open"), ("o", "order", "Order"), ("slash", "find", "Find")]

    def __init__(self) -> None:
        super().__init__()
        self.rows, self._summary = Rows(), Static(markup=False)
        self._order, self._containing = ORDERS[0], ""
        self._limit: int | None = FIRST

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.rows

    def questions(self, view: Filters) -> list[Question]:
        wanted = {"order": self._order, "containing": self._containing, "limit": self._limit}
        return [("list_sessions", view.scope() | wanted)]

    def show(self, *results: Result) -> str | None:
        (listed,) = results
        at_end = len(self.rows.rows) == FIRST == self.rows.cursor + 1
        self.rows.fill(COLUMNS, list(map(_row, listed["sessions"])), "<<<<>>>>", 3)
        if at_end and self._limit is None:
            self.rows.go_to(listed["total"])
        if not listed["total"]:
            unmatched = f"No session matches {self._containing}. Press / to look for another."
            return unmatched if self._containing else prose.no_sessions(listed)
        found = f" matching {self._containing}" * bool(self._containing)
        said = f"{plural(listed['total'], 'session')}{found}, by {self._order}."
        self._summary.update(prose.note(f"{said} Measured within the period, at list prices."))
        return None

    def on_mount(self) -> None:
        self.watch(self.rows, "scroll_y", self._fetch_the_rest, init=False)

    def _fetch_the_rest(self) -> None:
        if self._limit and self.rows.scroll_y + self.rows.size.height > FIRST * 0.75:
            self._limit = None
            self.load(quietly=True)

    def action_open(self) -> None:
        if self.results and self.rows.rows:
            self.dashboard.open_session(self.results[0]["sessions"][self.rows.cursor]["id"])

    def action_order(self) -> None:
        self._order = ORDERS[(ORDERS.index(self._order) + 1) % len(ORDERS)]
        self._start_over()

    def action_find(self) -> None:
        def find(text: str | None) -> None:
            if text is not None and text != self._containing:
                self._containing = text
                self._start_over()

        self.app.push_screen(Ask("Part of an id, project or agent; nothing shows all"), find)

    def _start_over(self) -> None:
        self._limit = FIRST
        self.rows.clear()
        self.load()


def _row(session: Result) -> Row:
    hours, minutes = divmod(session["seconds"] // 60, 60)
    figures = f"{session['requests']:,}", count(phrases.tokens(session)), spend(session)
    cells = [
        minute(session["ended"])[5:],
        session["id"][:8],
        session["agent"],
        session["project"],
        f"{hours}h{minutes:02}m" if hours else f"{minutes}m",
        *(figures if session["requests"] else ["n/a"] * 3),
    ]
    return Row((session["agent"], session["id"]), cells)

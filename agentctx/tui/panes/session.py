"""One session: how its context grew, the waterfall, and the calls to blame."""

from collections.abc import Iterable

from textual.widget import Widget
from textual.widgets import Static

from agentctx.core import phrases
from agentctx.core import session_phrases as wording
from agentctx.core.formats import minute
from agentctx.tui import prose
from agentctx.tui.chart import Chart
from agentctx.tui.dialogs import Notice
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import Pane
from agentctx.tui.panes import audit
from agentctx.tui.rows import Row, Rows


class Session(Pane):
    TITLE, TAB = "Session", "sessions"
    BINDINGS = [
        ("escape", "app.leave", "Back"),
        ("t", "thread", "Thread"),
        ("w", "waste", "Waste"),
        ("l", "ledger", "Ledger"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.chart, self._summary = Rows(), Chart(), Static(markup=False)
        self._native, self._thread, self._blaming = "", 0, False

    def choose(self, native: str) -> None:
        if native != self._native:
            self._native, self._thread, self._blaming = native, 0, False
            self.rows.clear()

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.chart, self.rows

    def questions(self, view: Filters) -> list[Question]:
        return [("session", {"id": self._native, "everywhere": True})]

    def covered(self, view: Filters) -> str:
        return "one session, from start to end"

    def show(self, *results: Result) -> str | None:
        (result,) = results
        session, threads = result["session"], result["threads"]
        if not threads:
            return "Nothing is recorded for this session yet. Escape goes back."
        self._thread %= len(threads)
        thread = threads[self._thread]
        title = f"{wording.thread_title(thread)} (thread {self._thread + 1} of {len(threads)})"
        if self._blaming:
            title = "Wasteful calls, with estimated costs" if result["waste"] else "No waste found."
            cells = (wording.blamed(call, result) for call in result["waste"])
            rows = [Row((0, index), each) for index, each in enumerate(cells)]
            self.rows.fill(wording.WASTE_COLUMNS, rows, "<><>>", 2)
        else:
            self.rows.fill(wording.REQUEST_COLUMNS, list(_waterfall(thread)), ">>>>>>><", 7)
        about = (
            session["id"][:13],
            session["agent"],
            minute(session["started"]),
            session["project"],
        )
        lines = [
            prose.say(phrases.headline(result["totals"]), "bold"),
            prose.note(", ".join(filter(None, about))),
            prose.say(title, "bold"),
        ]
        self._summary.update(prose.page(lines))
        self.chart.display = bool(thread["requests"]) and not self._blaming
        self.chart.plot(thread["requests"])
        self.on_rows_moved()
        return None

    def on_rows_moved(self) -> None:
        if isinstance(key := self.rows.key, tuple):
            self.chart.point_at(key[0] - 1)

    def action_thread(self) -> None:
        self._thread, self._blaming = self._thread + 1, False
        self.rows.clear()
        self.redraw()

    def action_waste(self) -> None:
        self._blaming = not self._blaming
        self.rows.clear()
        self.redraw()

    def action_ledger(self) -> None:
        for result in self.results or ():
            parts = [*audit.causes(result), prose.say(), *map(prose.note, audit.caveats(result))]
            self.app.push_screen(Notice(phrases.headline(result["totals"]), parts))


def _waterfall(thread: Result) -> Iterable[Row]:
    for request in thread["requests"]:
        wasteful = any(call["waste"] for call in request["calls"])
        style = "red" if request["cache_break"] else "yellow" if wasteful else ""
        for line, cells in enumerate(wording.request_rows(request)):
            yield Row((request["turn"], line), cells, style)
    for line, call in enumerate(thread["calls_without_usage"]):
        yield Row((0, line), [""] * 7 + [wording.activity(call)])

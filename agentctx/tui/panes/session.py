"""One session: how its context grew, the waterfall, and the calls to blame."""

from collections.abc import Iterable

from textual.widget import Widget
from textual.widgets import Static

from agentctx.api.scope import ScopeParams
from agentctx.api.sessions import SESSION, SessionAudit, SessionParams, ThreadTurns
from agentctx.core.formats import session_name
from agentctx.tui.chart import Chart
from agentctx.tui.filters import Filters
from agentctx.tui.host import Host
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Message, Pane
from agentctx.tui.rows import Rows
from agentctx.views import sessions as views
from agentctx.views.blocks import Line, Title, Tone
from agentctx.views.render.terminal import Page
from agentctx.views.totals import headline, incomplete


class Session(Pane[SessionAudit]):
    TITLE, TAB = "Session", "sessions"
    BINDINGS = [
        ("escape", "app.leave", "Back"),
        ("t", "thread", "Thread"),
        ("w", "waste", "Waste"),
        ("l", "ledger", "Ledger"),
        ("u", "units", "Units"),
    ]

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.rows, self.chart, self._summary = Rows(), Chart(), Static()
        self._native, self._thread, self._shows_waste = "", 0, False

    def choose(self, native: str) -> None:
        if native != self._native:
            self._native, self._thread, self._shows_waste = native, 0, False
            self.rows.clear()

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.chart, self.rows

    def request(self, filters: Filters) -> Request[SessionAudit]:
        return Call(SESSION, SessionParams(self._native, ScopeParams(everywhere=True)))

    def covered(self, filters: Filters) -> str:
        return "one session, from start to end"

    def show(self, result: SessionAudit) -> Message:
        if not (threads := result["threads"]):
            return "Nothing is recorded for this session yet. Escape goes back."
        self._thread %= len(threads)
        thread = threads[self._thread]
        title = f"{views.thread_title(thread)} (thread {self._thread + 1} of {len(threads)})"
        if self._shows_waste:
            title = "Wasteful calls, with estimated costs" if result["waste"] else "No waste found."
            self.rows.fill(views.waste(result), range(len(result["waste"])))
        else:
            self._fill_waterfall(thread, incomplete(result))
        name = session_name(result["session"]["id"], result["session"]["title"])
        origin = Line(f"{name}, {views.origin(result)}", "quiet")
        self._summary.update(Page([Title(headline(result["totals"])), origin, Title(title)]))
        self.chart.display = bool(thread["requests"]) and not self._shows_waste
        self.chart.plot(thread["requests"])
        self.on_rows_moved()
        return None

    def _fill_waterfall(self, thread: ThreadTurns, lacking: set[str]) -> None:
        """Fill the rows. A row's key is its request's number, and its line within the request."""
        rows: dict[tuple[int, int], list[str]] = {}
        tones: list[Tone] = []
        for request in thread["requests"]:
            wasteful = any(call["waste"] for call in request["calls"])
            for line, cells in enumerate(views.request_rows(request, lacking)):
                rows[request["turn"], line] = cells
                tones.append("bad" if request["cache_break"] else "warning" if wasteful else "")
        for line, call in enumerate(thread["calls_without_usage"]):
            rows[0, line] = [""] * 7 + [views.activity(call)]
        self.rows.fill(views.waterfall(list(rows.values())), list(rows), tones)

    def on_rows_moved(self) -> None:
        if isinstance(key := self.rows.key, tuple):
            self.chart.point_at(key[0] - 1)

    def action_thread(self) -> None:
        self._thread, self._shows_waste = self._thread + 1, False
        self.rows.clear()
        self.redraw()

    def action_waste(self) -> None:
        self._shows_waste = not self._shows_waste
        self.rows.clear()
        self.redraw()

    def action_units(self) -> None:
        self.host.open_units(self._native)

    def action_ledger(self) -> None:
        if self.result:
            self.host.notice([Title(headline(self.result["totals"])), *views.causes(self.result)])

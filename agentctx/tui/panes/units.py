"""Cost by unit of work, as `usage --by` lists it."""

from collections.abc import Iterable
from typing import cast

from rich.console import Group
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from agentctx.api.commits import CommitRow
from agentctx.api.units import UNIT_USAGE, UNITS, WORDS, UnitParams, UnitUsage, Words, WordsParams
from agentctx.api.usage import REST
from agentctx.tui.filters import Filters
from agentctx.tui.host import Host
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Message, Pane, choices, no_sessions
from agentctx.tui.rows import Rows
from agentctx.views import commits, units
from agentctx.views.blocks import Note, Paragraph, Title
from agentctx.views.render.terminal import Page
from agentctx.views.totals import headline


class Units(Pane[UnitUsage]):
    TITLE, TAB = "Units", "sessions"
    BINDINGS = [
        ("escape", "app.leave", "Back"),
        Binding("right", "turn(1)", "Next unit", priority=True),
        Binding("left", "turn(-1)", show=False, priority=True),
        ("w", "words", "Words"),
        Binding("enter", "open", show=False),
    ]

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.rows, self._summary = Rows(), Static()
        self._by: str = UNITS[0]
        self._session: str | None = None

    def choose(self, native: str | None) -> None:
        """Look at this session alone, or with None at all that the filters leave."""
        if native != self._session:
            self._by, self._session = UNITS[0], native
            self.rows.clear()

    @property
    def _offered(self) -> list[str]:
        return [*UNITS] if self._session else [*UNITS, "commit", "pr"]

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.rows

    def request(self, filters: Filters) -> Request[UnitUsage]:
        return Call(UNIT_USAGE, UnitParams(self._by, self._session, filters.scope()))

    def covered(self, filters: Filters) -> str:
        return "one session, from start to end" if self._session else filters.described()

    def show(self, result: UnitUsage) -> Message:
        if "sessions_elsewhere" in result:
            return no_sessions(result)
        if result["by"] in UNITS:
            rows = units.listed(result, len(result["rows"]))
            table, meaning = units.table(result, rows), units.MEANINGS[result["by"]]
        else:
            rows, table, meaning = result["rows"], commits.table(result), commits.SPLIT
        self.rows.fill(table, [row["key"] for row in rows])
        said = Page([*units.whose(result), Paragraph(headline(result["totals"])), Note(meaning)])
        self._summary.update(Group(choices(self._offered, self._by), said))
        return None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "words" or self._by == "prompt"

    def action_turn(self, by: int) -> None:
        self._by = self._offered[(self._offered.index(self._by) + by) % len(self._offered)]
        self.rows.clear()
        self.load()

    def action_words(self) -> None:
        def show(result: Words) -> None:
            words = result["words"][key] or units.GONE
            self.host.notice([Title(f"Prompt {key}"), Paragraph(words, quotes=True)])

        if (key := str(self.rows.key or REST)) != REST:
            self.host.act(Call(WORDS, WordsParams([key])), show)

    def action_open(self) -> None:
        """Open a prompt's session, or the first of a commit's or a pull request's."""
        rows = self.result["rows"] if self.result else []
        for row in (cast(CommitRow, row) for row in rows if row["key"] == self.rows.key):
            if native := row.get("session") or next(iter(row.get("sessions", ())), None):
                self.host.open_session(str(native))

"""The worst offenders in each class of waste, as `audit --layer` lists them."""

from collections.abc import Iterable

from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from agentctx.core import layer_phrases as wording
from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import Pane
from agentctx.tui.rows import Row, Rows

LAYERS = list(wording.TITLES)


class Waste(Pane):
    TITLE, TAB = "Waste", "ledger"
    BINDINGS = [
        ("escape", "app.leave", "Back"),
        Binding("right", "turn(1)", "Next class", priority=True),
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("enter", "open", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.rows, self._summary, self._layer = Rows(), Static(markup=False), LAYERS[0]

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.rows

    def questions(self, view: Filters) -> list[Question]:
        return [("layer", view.scope() | {"name": self._layer})]

    def show(self, *results: Result) -> str | None:
        (result,) = results
        names = (Text(name, "bold reverse" if name == self._layer else "dim") for name in LAYERS)
        said = wording.TITLES[self._layer] + ("" if result["rows"] else "\n\nNothing found.")
        self._summary.update(prose.page([Text("  ").join(names), prose.say(said)]))
        if not result["rows"]:
            self.rows.clear()
            return None
        header, cells, align = wording.table(result, result["rows"])
        named = [tuple(c for c, s in zip(row, align, strict=True) if s == "<") for row in cells]
        self.rows.fill(header, list(map(Row, named, cells)), align, 0)
        return None

    def action_turn(self, by: int) -> None:
        self._layer = LAYERS[(LAYERS.index(self._layer) + by) % len(LAYERS)]
        self.rows.clear()
        self.load()

    def action_open(self) -> None:
        rows = self.results[0]["rows"] if self.results else []
        if rows and (native := rows[self.rows.cursor].get("session")):
            self.dashboard.open_session(native)

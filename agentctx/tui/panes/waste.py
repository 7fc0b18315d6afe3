"""The worst offenders in each class of waste, as `audit --layer` lists them."""

from collections.abc import Iterable

from rich.console import Group
from rich.text import Text
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Static

from agentctx.api.layer import LAYER, Layer, LayerParams
from agentctx.tui.filters import Filters
from agentctx.tui.host import Host
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Pane, choices
from agentctx.tui.rows import Rows
from agentctx.views import instructions
from agentctx.views import layer as views

LAYERS = list(views.MEANINGS)


class Waste(Pane[Layer]):
    TITLE, TAB = "Waste", "ledger"
    BINDINGS = [
        ("escape", "app.leave", "Back"),
        Binding("right", "turn(1)", "Next class", priority=True),
        Binding("left", "turn(-1)", show=False, priority=True),
        Binding("enter", "open", show=False),
    ]

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.rows, self._summary, self._layer = Rows(), Static(), LAYERS[0]

    def parts(self) -> Iterable[Widget]:
        return self._summary, self.rows

    def request(self, filters: Filters) -> Request[Layer]:
        return Call(LAYER, LayerParams(self._layer, filters.scope()))

    def show(self, result: Layer) -> None:
        said = views.MEANINGS[self._layer] + ("" if result["rows"] else "\n\nNothing found.")
        said = " ".join([said, *instructions.pace(result)])
        self._summary.update(Group(choices(LAYERS, self._layer), Text(said)))
        table = views.table(result)
        named = [index for index, side in enumerate(table.align) if side == "<"]
        self.rows.fill(table, [tuple(row[index] for index in named) for row in table.rows])

    def action_turn(self, by: int) -> None:
        self._layer = LAYERS[(LAYERS.index(self._layer) + by) % len(LAYERS)]
        self.rows.clear()
        self.load()

    def action_open(self) -> None:
        rows = self.result["rows"] if self.result else []
        if rows and (native := rows[self.rows.cursor].get("session")):
            self.host.open_session(native)

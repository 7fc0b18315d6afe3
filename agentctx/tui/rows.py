"""A table with a cursor. Unlike DataTable it works only on the lines in sight, so a refresh of
thousands of rows is quick, and one column gives way to fit the terminal."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from agentctx.views.blocks import Table, Tone
from agentctx.views.render.terminal import GAP, STYLES, fit

WIDEST = 40  # Of a column that does not give way.


class Row(NamedTuple):
    key: Hashable  # The cursor stays with it when rows come and go.
    cells: Sequence[str]
    tone: Tone


class Rows(ScrollView, can_focus=True):
    COMPONENT_CLASSES = {"rows--cursor"}
    DEFAULT_CSS = """
    Rows { height: 1fr; overflow-x: hidden; scrollbar-gutter: stable; }
    Rows > .rows--cursor { background: $primary 30%; }
    Rows:focus > .rows--cursor { background: $primary 70%; color: $text; }
    """
    BINDINGS = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "move(-1000000000)", show=False),
        Binding("end", "move(1000000000)", show=False),
    ]

    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.cursor = 0
        self._header: Sequence[str] = ()
        self._widths: list[int] = []
        self._align, self._flexible, self._height = "", 0, 0

    @property
    def key(self) -> Hashable:
        return self.rows[self.cursor].key if self.rows else None

    def fill(self, table: Table, keys: Sequence[Hashable], tones: Sequence[Tone] = ()) -> None:
        """Show the table, with a key for each of its rows and a tone for the first ones or all."""
        key, was = self.key, self.cursor
        self._header, self._align, self._flexible = table.header, table.align, table.flexible
        self.rows = rows = [
            Row(key, [*map(str, cells)], tones[index] if index < len(tones) else "")
            for index, (key, cells) in enumerate(zip(keys, table.rows, strict=True))
        ]
        columns = zip(table.header, *(row.cells for row in rows), strict=True)
        self._widths = [max(map(cell_len, set(column))) for column in columns]
        kept = (index for index, row in enumerate(rows) if row.key == key)
        self.cursor = next(kept, max(0, min(was, len(rows) - 1)))
        self.virtual_size = Size(0, len(rows) + 1)
        top = self.scroll_offset.y
        moved = top and top + self.cursor - was  # At the top, new rows come into sight.
        # A cursor that the mouse wheel has left behind is not followed.
        self._reveal(moved, follow=top <= was < top + self.size.height - 1)

    def clear(self) -> None:
        self.rows, self.cursor = [], 0
        self._reveal(0)

    def go_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.rows) - 1))
        self._reveal(self.scroll_offset.y)
        self.post_message(self.Moved())

    def action_move(self, by: int) -> None:
        self.go_to(self.cursor + by)

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(1, self.size.height - 1))

    def on_resize(self, event: events.Resize) -> None:
        if event.size.height != self._height:
            self._height = event.size.height
            self._reveal(self.scroll_offset.y)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and at.y and (index := self.scroll_offset.y + at.y - 1) < len(self.rows):
            self.go_to(index)
            if event.chain == 2:
                self.app.simulate_key("enter")

    def _reveal(self, top: int, follow: bool = True) -> None:
        """Scroll to `top`, or with `follow` as near to it as keeps the cursor in sight."""
        if follow and (room := self.size.height - 1) > 0:
            top = min(max(top, self.cursor - room + 1), self.cursor)
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index, style = self.scroll_offset.y + y - 1, self.rich_style
        width = self.scrollable_content_region.width
        if not self.rows or index >= len(self.rows):
            return Strip.blank(width, style)
        row = self.rows[index] if y else Row(None, self._header, "strong")
        style += Style.parse(STYLES[row.tone] or "none")
        if y and index == self.cursor:
            style += self.get_component_rich_style("rows--cursor")
            style += Style(reverse=self.app.no_color)
        widths = [min(each, WIDEST) for each in self._widths]
        others = sum(widths) - widths[self._flexible] + len(GAP) * (len(widths) - 1)
        widths[self._flexible] = min(self._widths[self._flexible], max(8, width - others))
        line = GAP.join(map(fit, row.cells, widths, self._align))
        return Strip([Segment(line, style)]).adjust_cell_length(width, style)

"""The size of each request's context, on a scale that starts at zero."""

from rich.text import Text
from textual.widget import Widget

from agentctx.api.sessions import Turn
from agentctx.core.formats import count

BLOCKS = " ▁▂▃▄▅▆▇█"
AXIS = 7
WIDEST = 4  # Columns for one request.


class Chart(Widget):
    DEFAULT_CSS = "Chart { height: 30%; min-height: 3; max-height: 12; }"

    def __init__(self) -> None:
        super().__init__()
        self._sizes: list[int] = []
        self._breaks: list[bool] = []
        self._pointed = -1

    def plot(self, requests: list[Turn]) -> None:
        self._sizes = [request["context"] for request in requests]
        self._breaks = [bool(request["cache_break"]) for request in requests]
        self.refresh()

    def point_at(self, index: int) -> None:
        self._pointed = index
        self.refresh()

    def render(self) -> Text:
        sizes, height = self._sizes, self.size.height - 1
        width = min(self.size.width - AXIS, len(sizes) * WIDEST)
        if width < 1 or height < 1:
            return Text()
        peak, columns, marks = max(sizes) or 1, [], ""
        for column in range(width):  # Where requests share a column, the largest is drawn.
            start = column * len(sizes) // width
            end = max(start + 1, (column + 1) * len(sizes) // width)
            eighths = round(max(sizes[start:end]) / peak * height * 8)
            broke, pointed = any(self._breaks[start:end]), start <= self._pointed < end
            columns.append((eighths, "red" if broke else "cyan"))
            marks += "▲" if pointed else "!" if broke else " "
        text = Text(no_wrap=True)
        for level in reversed(range(height)):
            label = count(peak) if level == height - 1 else "" if level else "0"
            text.append(f"{label:>{AXIS - 2}} │", "dim")
            start = len(text)
            text.append("".join(BLOCKS[max(0, min(8, e - level * 8))] for e, _ in columns), "cyan")
            for offset, (_, colour) in enumerate(columns, start):
                if colour == "red":
                    text.stylize(colour, offset, offset + 1)
            text.append("\n")
        return text.append(f"{'Ctx':>{AXIS - 2}}  ", "dim").append(marks)

"""The digests that have been saved."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.markdown import Markdown
from rich.theme import Theme

from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Question, Result
from agentctx.tui.pane import Listing
from agentctx.tui.rows import Row


class Digests(Listing):
    TITLE = "Digests"
    BINDINGS = [("n", "app.do('digest')", "New digest")]

    def on_mount(self) -> None:
        """Rich's own headings are magenta, which here would read as an error."""
        self.app.console.push_theme(Theme({"markdown.h2": "bold cyan"}))

    def questions(self, view: Filters) -> list[Question]:
        return [("past_digests", {})]

    def covered(self, view: Filters) -> str:
        return "all projects, a week at a time"

    def show(self, *results: Result) -> str | None:
        self.items = {each["markdown"]: each for each in results[0]["digests"]}
        rows = [Row(key, [e["date"], _delivered(e), e["html"]]) for key, e in self.items.items()]
        self.rows.fill(["Date", "Announced", "As a page"], rows, "<<<", 2)
        if rows:
            return None
        return (
            "No digest has been saved yet. Press n to make one now. "
            "The daemon makes one each week: `agentctx daemon install`."
        )

    def describe(self, item: Result) -> Iterator[RenderableType]:
        for channel, error in item["deliveries"].items():
            if error:
                yield prose.say(f"Not delivered ({channel}). {error}", "yellow")
        # The document has escaped what came from transcripts, for just such a reader.
        yield Markdown(prose.say(item["text"]).plain, hyperlinks=False)


def _delivered(digest: Result) -> str:
    outcomes = digest["deliveries"].items()
    return ", ".join(channel + " failed" * bool(error) for channel, error in outcomes) or "no"

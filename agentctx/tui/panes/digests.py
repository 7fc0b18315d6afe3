"""The digests that have been saved."""

from rich.console import Group
from rich.markdown import Markdown
from rich.theme import Theme

from agentctx.api.base import NoParams
from agentctx.api.digest import PAST_DIGESTS, SavedDigest, SavedDigests
from agentctx.core.text import shown
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Request
from agentctx.tui.pane import Listing, Message
from agentctx.views.blocks import Paragraph, Table
from agentctx.views.render.terminal import Page


class Digests(Listing[SavedDigests, SavedDigest]):
    TITLE = "Digests"
    BINDINGS = [("n", "app.do('digest')", "New digest")]

    def on_mount(self) -> None:
        """Recolour rich's headings. They are magenta, which here would read as an error."""
        self.app.console.push_theme(Theme({"markdown.h2": "bold cyan", "markdown.h3": "bold"}))

    def request(self, filters: Filters) -> Request[SavedDigests]:
        return Call(PAST_DIGESTS, NoParams())

    def covered(self, filters: Filters) -> str:
        return "all projects, a week at a time"

    def show(self, result: SavedDigests) -> Message:
        rows = [[each["date"], _delivered(each), each["html"]] for each in result["digests"]]
        table = Table(["Date", "Announced", "As a page"], rows, align="<<<", flexible=2)
        self.fill(table, {each["markdown"]: each for each in result["digests"]})
        if rows:
            return None
        return (
            "No digest has been saved yet. Press n to make one now. "
            "The daemon makes one each week: `agentctx daemon install`."
        )

    def describe(self, item: SavedDigest) -> Group:
        failures = ((channel, error) for channel, error in item["deliveries"].items() if error)
        warnings = Page(
            Paragraph(f"Not delivered ({to}). {why}", "warning") for to, why in failures
        )
        # The document has escaped what came from transcripts, for just such a reader.
        text = "\n".join(map(shown, item["text"].splitlines()))
        return Group(warnings, Markdown(text, hyperlinks=False))


def _delivered(digest: SavedDigest) -> str:
    outcomes = digest["deliveries"].items()
    return ", ".join(f"{to} failed" if error else to for to, error in outcomes) or "no"

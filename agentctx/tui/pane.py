"""What all panes share: each loads its result while in sight, and redraws if that has changed."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from agentctx.api.scope import Scoped
from agentctx.tui.filters import Filters
from agentctx.tui.host import Host
from agentctx.tui.loader import Load, Request, T, messages
from agentctx.tui.rows import Rows
from agentctx.views import scope
from agentctx.views.blocks import Block, Paragraph, Table, Tone
from agentctx.views.render.terminal import Page

Item = TypeVar("Item")
Message = Iterable[Block] | str | None  # What a pane says when it has nothing to draw.

ELSEWHERE = (
    "This pane is about one repository. Start the dashboard in one, or give it --repo PATH. "
    "To set a repository up, press x."
)
# Keys that act on what a pane shows. Never y: a change is seen before it is agreed to.
_HELD_KEYS = set("up down left right h j k l pageup pagedown home end tab enter a u r".split())


class Scroll(VerticalScroll):
    """Text that scrolls, and stays where it was scrolled to when it is replaced."""

    BINDINGS = [("j", "scroll_down"), ("k", "scroll_up")]

    def compose(self) -> ComposeResult:
        yield Static(markup=False)

    def put(self, content: RenderableType) -> None:
        self.query_one(Static).update(content)


class Pane(Vertical, Generic[T]):
    TITLE: ClassVar[str]
    TAB: ClassVar[str] = ""  # The pane that this one is a closer look at.
    REMEDY: ClassVar[str] = ""  # Said after an error.

    def __init__(self, host: Host) -> None:
        super().__init__(id=self.TITLE.lower())
        self.host = host
        self.result: T | None = None
        self._requested: Request[T] | None = None
        self._generation: int | None = None
        self._held: list[str] | None = None  # While it says "Loading…".
        self._message = Scroll(classes="message")
        self._body = Vertical(classes="body")

    def compose(self) -> ComposeResult:
        yield self._message
        with self._body:
            yield from self.parts()

    def parts(self) -> Iterable[Widget]:
        raise NotImplementedError

    def request(self, filters: Filters) -> Request[T]:
        raise NotImplementedError

    def show(self, result: T) -> Message:
        """Draw the result. If there is nothing to draw, return what to say instead."""
        raise NotImplementedError

    def covered(self, filters: Filters) -> str:
        """Return what this pane is about, for the line below the tabs."""
        return filters.described()

    def hold(self, key: str) -> bool:
        """Return whether the key is kept until the result is here. Any other key drops those."""
        if self._held is None:
            return False
        self._held = [*self._held, key] if key in _HELD_KEYS else []
        return bool(self._held)

    def load(self, quietly: bool = False) -> None:
        """Load the result. Unless `quietly`, that of another request leaves the screen at once."""
        request, generation = self.request(self.host.filters), self.host.generation
        if (request, generation) == (self._requested, self._generation):
            return
        if request != self._requested and not quietly:
            self.result, self._held = None, []
            self.tell("Loading…")
        self._requested, self._generation = request, generation
        self.host.loader.send(self.TITLE, Load(request, self._loaded, self._failed))

    def _loaded(self, result: T) -> None:
        if result != self.result:
            self.result = result
            self.redraw()
            self.host.warn_once(messages(result, "notices", "warnings"))
        held, self._held = self._held, None
        if held and self.display and self.screen.is_active:
            self.call_after_refresh(self._press, held)

    def _press(self, keys: list[str]) -> None:
        for key in keys:
            self.app.simulate_key(key)

    def redraw(self) -> None:
        if self.result is not None:
            self.tell(self.show(self.result))

    def _failed(self, message: str) -> None:
        self.result = self._held = None
        self.tell("\n\n".join(filter(None, [message, self.REMEDY, "Ctrl+R tries again."])))

    def tell(self, message: Message) -> None:
        """Show the message in place of the pane's body, or with None the body again."""
        changed = self._message.display != bool(message) or self._body.display == bool(message)
        self._message.display, self._body.display = bool(message), not message
        self._message.put(Page(paragraphs(message) if isinstance(message, str) else message or ()))
        if self.display and changed:
            self.take_focus()
        self.refresh_bindings()

    def take_focus(self) -> None:
        inside = (each for each in self._body.query("*") if each.can_focus)
        self.screen.set_focus(next(inside) if self._body.display else self._message)


class Document(Pane[T]):
    """A pane that is one page of blocks."""

    def parts(self) -> Iterable[Widget]:
        self.page = Scroll()
        return [self.page]


class Listing(Pane[T], Generic[T, Item]):
    """A list, and below it all about the item at the cursor."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.rows, self.detail = Rows(), Scroll(classes="detail")
        self._items: dict[Hashable, Item] = {}

    @property
    def item(self) -> Item | None:
        return self._items.get(self.rows.key) if self.result else None

    def parts(self) -> Iterable[Widget]:
        return self.rows, self.detail

    def fill(self, table: Table, items: dict[Hashable, Item], tones: Sequence[Tone] = ()) -> None:
        """List the items, each as its row of the table. The cursor stays with an item's key."""
        self._items = items
        self.rows.fill(table, list(items), tones)

    def describe(self, item: Item) -> RenderableType:
        raise NotImplementedError

    def redraw(self) -> None:
        super().redraw()
        self.rows.styles.max_height = len(self.rows.rows) + 1
        self._describe()

    def on_rows_moved(self) -> None:
        self._describe()
        self.detail.scroll_home(animate=False)
        self.refresh_bindings()

    def _describe(self) -> None:
        self.detail.put(self.describe(self.item) if self.item else "")


def choices(names: Iterable[str], chosen: str) -> Text:
    """Return the names in a line, with the chosen one marked."""
    return Text("  ").join(
        Text(name, "bold reverse" if name == chosen else "dim") for name in names
    )


def paragraphs(text: str) -> list[Paragraph]:
    return [Paragraph(line) for line in text.splitlines()]


def no_sessions(result: Scoped) -> Iterator[Block]:
    if places := result["ingest"].get("looked_in"):
        yield Paragraph("Sessions appear here as soon as an agent starts one.", "strong")
        yield from scope.no_transcripts(places, "ui")
        return
    yield Paragraph(scope.scope(result["scope"]))
    yield Paragraph(scope.no_sessions(result["sessions_elsewhere"]))
    yield Paragraph(
        "Press p to switch between this project and all, d for another period, g for another agent."
    )

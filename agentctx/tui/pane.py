"""What all panes share: they ask their questions when in sight, and redraw if answers differ."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, ClassVar, cast

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from agentctx.tui import prose
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Load, Question, Result
from agentctx.tui.rows import Rows

if TYPE_CHECKING:
    from agentctx.tui.app import Dashboard

ELSEWHERE = (
    "This pane is about one repository. Start the dashboard in one, or give it --repo PATH. "
    "To set a repository up, press x."
)
# Keys that act on what a pane shows. Never y: a change is seen before it is agreed to.
_PATIENT = set("up down left right h j k l pageup pagedown home end tab enter a u r".split())


class Page(VerticalScroll):
    """Text that scrolls, and stays where it was scrolled to when it is replaced."""

    BINDINGS = [("j", "scroll_down"), ("k", "scroll_up")]

    def compose(self) -> ComposeResult:
        yield Static(markup=False)

    def put(self, parts: Iterable[RenderableType]) -> None:
        self.query_one(Static).update(prose.page(parts))


class Pane(Vertical):
    TITLE: ClassVar[str]
    TAB: ClassVar[str] = ""  # The pane that this one is a closer look at.
    REMEDY: ClassVar[str] = ""  # Said after an error.

    def __init__(self) -> None:
        super().__init__(id=self.TITLE.lower())
        self.results: list[Result] | None = None
        self._asked: list[Question] = []
        self._mark: object = None
        self._held: list[str] | None = None  # While it says "Loading…".
        self._message = Page(classes="message")
        self._body = Vertical(classes="body")

    @property
    def dashboard(self) -> "Dashboard":
        return cast("Dashboard", self.app)

    def compose(self) -> ComposeResult:
        yield self._message
        with self._body:
            yield from self.parts()

    def parts(self) -> Iterable[Widget]:
        raise NotImplementedError

    def questions(self, view: Filters) -> list[Question]:
        raise NotImplementedError

    def show(self, *results: Result) -> str | None:
        """Draws the answers. If there is nothing to draw, it returns what to say instead."""
        raise NotImplementedError

    def covered(self, view: Filters) -> str:
        """What the line below the tabs says that this pane is about."""
        return view.described()

    def hold(self, key: str) -> bool:
        """Keeps a key for when the answers are here. Any other kind of key calls those off."""
        if self._held is None:
            return False
        self._held = [*self._held, key] if key in _PATIENT else []
        return bool(self._held)

    def load(self, quietly: bool = False) -> None:
        """Unless `quietly`, answers to other questions leave the screen at once."""
        questions, mark = self.questions(self.dashboard.view), self.dashboard.mark
        if (questions, mark) == (self._asked, self._mark):
            return
        if questions != self._asked and not quietly:
            self.results, self._held = None, []
            self.tell("Loading…")
        self._asked, self._mark = questions, mark
        self.dashboard.loader.send(self.TITLE, Load(questions, self._answered, self._failed))

    def _answered(self, results: list[Result]) -> None:
        if results != self.results:
            self.results = results
            self.redraw()
            self.dashboard.pass_on(results)
        held, self._held = self._held, None
        if held and self.display and self.screen.is_active:
            self.call_after_refresh(self._press, held)

    def _press(self, keys: list[str]) -> None:
        for key in keys:
            self.app.simulate_key(key)

    def redraw(self) -> None:
        if self.results is not None:
            self.tell(self.show(*self.results))

    def _failed(self, message: str) -> None:
        self.results = self._held = None
        self.tell("\n\n".join(filter(None, [message, self.REMEDY, "Ctrl+R tries again."])))

    def tell(self, message: str | None) -> None:
        changed = self._message.display != bool(message) or self._body.display == bool(message)
        self._message.display, self._body.display = bool(message), not message
        self._message.put([prose.say(message or "")])
        if self.display and changed:
            self.take_focus()
        self.refresh_bindings()

    def take_focus(self) -> None:
        inside = (each for each in self._body.query("*") if each.can_focus)
        self.screen.set_focus(next(inside) if self._body.display else self._message)


class Listing(Pane):
    """A list, and below it all about the row at the cursor."""

    def __init__(self) -> None:
        super().__init__()
        self.rows, self.detail = Rows(), Page(classes="detail")
        self.items: dict[Hashable, Result] = {}

    @property
    def item(self) -> Result:
        return self.items.get(self.rows.key, {}) if self.results else {}

    def parts(self) -> Iterable[Widget]:
        return self.rows, self.detail

    def describe(self, item: Result) -> Iterable[RenderableType]:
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
        self.detail.put(self.describe(self.item) if self.item else ())

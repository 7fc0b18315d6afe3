"""The dashboard: the tabs, the keys that work everywhere, and the pulse that keeps it live."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from rich.console import RenderableType
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.notifications import SeverityLevel
from textual.widgets import Footer, Static

from agentctx.api.sources import CHANGE_STAMP
from agentctx.core import phrases
from agentctx.core.formats import percent
from agentctx.tui import panes, prose
from agentctx.tui.actions import ACTIONS
from agentctx.tui.dialogs import HELP, Confirm, Menu, Notice
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Load, Loader, Perform, Question, Result
from agentctx.tui.pane import Pane
from agentctx.tui.panes.session import Session

PULSE, ACTION = CHANGE_STAMP.name, "action"
QUICKEST, SLOWEST = 1.0, 5.0  # Seconds between two looks for changes.
REST = 40  # Times as long as the last look took, within those bounds.
NOTICEABLE = 0.3  # Seconds.


class Dashboard(App[None]):
    TITLE = "agentctx"
    CSS_PATH = "dashboard.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [
        *(
            Binding(str(number), f"open('{pane.TITLE.lower()}')", show=False)
            for number, pane in enumerate(panes.TABS, 1)
        ),
        Binding("right_square_bracket", "step(1)", show=False),
        Binding("left_square_bracket", "step(-1)", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("d", "period", "Days"),
        Binding("p", "projects", "Projects"),
        Binding("g", "agent", show=False),
        Binding("s", "do('sync')", show=False),
        Binding("x", "menu", "Actions"),
        Binding("ctrl+r,f5", "reload", show=False),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", show=False),
    ]

    def __init__(self, perform: Perform, view: Filters, demo: bool = False) -> None:
        super().__init__()
        self.animation_level = "none"
        self.view, self._demo = view, demo
        self.loader = Loader(perform, self.call_later)
        self.mark = 0  # Raised whenever earlier answers may be out of date.
        self.panes = {kind.TITLE.lower(): kind() for kind in (*panes.TABS, *panes.CLOSER)}
        self.pane: Pane = self.panes["audit"]
        self._trail: list[str] = []
        self._seen, self._trouble, self._said = "", "", ""
        self._took = 0.0
        self._told: set[str] = set()
        self._tabs, self._scope, self._state = (Static(id=n) for n in ("tabs", "scope", "state"))

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield Horizontal(self._scope, self._state, id="status")
        yield from self.panes.values()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.set_interval(NOTICEABLE, self._show_state)
        self._feel_pulse()
        self.action_open("audit")

    def on_resize(self) -> None:
        self._show_tabs()

    def on_key(self, event: events.Key) -> None:
        if self.screen is self.pane.screen and self.pane.hold(event.key):
            event.prevent_default()

    def _feel_pulse(self) -> None:
        started = time.monotonic()

        def felt(mark: str, trouble: str) -> None:
            if mark != self._seen:
                self._look_again()
            if trouble and trouble != self._trouble and self.pane.results:
                self.say(f"Live updates have stopped. {trouble}", "error")
            self._seen, self._trouble = mark, trouble
            # One slow look, as at the start or after much was written, says little of the next.
            before, self._took = self._took, time.monotonic() - started
            rest = min(SLOWEST, max(QUICKEST, REST * min(before, self._took)))
            self.set_timer(rest, self._feel_pulse)

        def done(results: list[Result]) -> None:
            felt(results[0]["mark"], "")

        self.loader.send(PULSE, Load([(PULSE, self.view.checkout())], done, partial(felt, "")))

    def _look_again(self) -> None:
        self.mark += 1
        self.pane.load()

    def _show_state(self) -> None:
        now, running = time.monotonic(), self.loader.running
        waiting = [running[t] for t in (self.pane.TITLE, ACTION) if t in running]
        said = "not live" if self._trouble else "live"
        if slow := [now - each.started for each in waiting if now - each.started > NOTICEABLE]:
            said = f"working, {max(slow):.0f} s"
        if shares := [e.progress for e in running.values() if e.progress is not None]:
            said = f"Reading transcripts {prose.bar(shares[0], 10):░<10} {percent(shares[0])}"
        if said != self._said:
            self._said = said
            self._state.update(prose.say(said))

    def _show_tabs(self) -> None:
        current, labels = self.pane.TAB or self.pane.id, []
        for number, kind in enumerate(panes.TABS, 1):
            name = kind.TITLE.lower()
            label = Text.assemble((f"{number} ", "" if name == current else "dim"), kind.TITLE)
            label.stylize(Style(bold=name == current, reverse=name == current))
            label.on(click=f"app.open('{name}')")
            labels.append(label)
        self._tabs.auto_links = False
        self._tabs.update(Text(" " * (1 if self.size.width < 100 else 3)).join(labels))
        demo = prose.say(f"{phrases.DEMO} " * self._demo, "bold yellow")
        self._scope.update(Text.assemble(demo, prose.say(self.pane.covered(self.view))))

    def action_open(self, name: str) -> None:
        opened = self.panes[name]
        self._trail = [*self._trail, str(self.pane.id)] if opened.TAB else []
        self._turn_to(opened)

    def action_leave(self) -> None:
        self._turn_to(self.panes[self._trail.pop() if self._trail else self.pane.TAB])

    def action_step(self, by: int) -> None:
        names = [kind.TITLE.lower() for kind in panes.TABS]
        at = names.index(self.pane.TAB or str(self.pane.id))
        self.action_open(names[(at + by) % len(names)])

    def open_session(self, native: str) -> None:
        pane = self.panes["session"]
        assert isinstance(pane, Session)
        pane.choose(native)
        self.action_open("session")

    def _turn_to(self, pane: Pane) -> None:
        self.pane.display, pane.display, self.pane = False, True, pane
        pane.load()
        pane.take_focus()
        self._show_tabs()

    def action_period(self) -> None:
        self._look_at(self.view.with_next_period())

    def action_projects(self) -> None:
        self._look_at(self.view._replace(everywhere=not self.view.everywhere))

    def action_agent(self) -> None:
        self._look_at(self.view.with_next_agent())

    def _look_at(self, view: Filters) -> None:
        self.view = view
        self._turn_to(self.pane)

    def action_reload(self) -> None:
        self._look_again()

    def action_help(self) -> None:
        self.notice("Keys", [prose.table((), HELP, "<<")])

    def action_menu(self) -> None:
        self.push_screen(Menu({name: each[0] for name, each in ACTIONS.items()}), self.action_do)

    def action_do(self, name: str | None) -> None:
        if name:
            ACTIONS[name][1](self)

    def act(
        self, question: Question, then: Callable[[Result], None], changes: bool = False
    ) -> None:
        """One at a time, so that no outcome goes unreported and no key acts twice."""
        if ACTION in self.loader.running:
            self.say("The last action is still at work. Try again when it is done.", "warning")
            return

        def done(results: list[Result]) -> None:
            then(results[0])
            self.pass_on(results, again=True)

        failed = partial(self.say, severity="error")
        self.loader.send(ACTION, Load([question], done, failed, changes))

    def change(self, question: Question, said: Callable[[Result], str]) -> None:
        def done(result: Result) -> None:
            for error in result.get("errors", ()):
                self.say(error, "error")
            if not result.get("errors"):
                self.say(said(result))
            self._look_again()

        self.act(question, done, changes=True)

    def confirm(
        self,
        title: str,
        parts: Sequence[RenderableType],
        question: Question,
        said: Callable[[Result], str],
    ) -> None:
        self.push_screen(
            Confirm(title, parts), lambda y: self.change(question, said) if y else None
        )

    def notice(self, title: str, parts: Sequence[RenderableType]) -> None:
        self.push_screen(Notice(title, parts))

    def pass_on(self, results: list[Result], again: bool = False) -> None:
        """Warnings. Those of a pane are said once, however often it is loaded."""
        for result in results:
            for warning in (*result.get("notices", ()), *result.get("warnings", ())):
                if again or warning not in self._told:
                    self._told.add(warning)
                    self.say(warning, "warning")

    def say(self, message: str, severity: SeverityLevel = "information") -> None:
        seconds = 4 if severity == "information" else 12
        self.notify(prose.say(message).plain, severity=severity, timeout=seconds, markup=False)

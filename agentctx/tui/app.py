"""The dashboard: the tabs, the keys that work everywhere, and the poll that keeps it live."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.notifications import SeverityLevel
from textual.widgets import Footer, Static

from agentctx.api.base import R
from agentctx.api.sources import CHANGE_STAMP, StampParams
from agentctx.core.formats import percent
from agentctx.core.text import shown
from agentctx.tui import panes
from agentctx.tui.actions import ACTIONS
from agentctx.tui.dialogs import HELP, Ask, Confirm, Menu, Notice
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Call, Load, Loader, Perform, Request, messages
from agentctx.tui.pane import Pane
from agentctx.tui.panes.session import Session
from agentctx.tui.panes.units import Units
from agentctx.views.blocks import Block, Table, Title
from agentctx.views.render.terminal import bar
from agentctx.views.scope import DEMO

POLL, ACTION = "poll", "action"  # The loader's topics, besides one for each pane.
QUICKEST, SLOWEST = 1.0, 5.0  # Seconds between two polls for changes.
REST = 40  # Times as long as the last poll took, within those bounds.
NOTICEABLE = 0.3  # Seconds.


class Dashboard(App[None]):
    """The app. To its panes and actions it is a `Host`, which describes the public methods."""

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

    def __init__(self, perform: Perform, filters: Filters, demo: bool = False) -> None:
        super().__init__()
        self.animation_level = "none"
        self.filters, self._demo = filters, demo
        self.loader = Loader(perform, self.call_later)
        self.generation = 0
        self.panes = {kind.TITLE.lower(): kind(self) for kind in (*panes.TABS, *panes.BELOW_TABS)}
        self.pane: Pane[Any] = self.panes["audit"]
        self._trail: list[str] = []
        self._stamp, self._trouble, self._said = "", "", ""
        self._took = 0.0
        self._warned: set[str] = set()
        self._tabs, self._scope, self._state = (Static(id=n) for n in ("tabs", "scope", "state"))

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield Horizontal(self._scope, self._state, id="status")
        yield from self.panes.values()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.set_interval(NOTICEABLE, self._show_state)
        self._poll()
        self.action_open("audit")

    def on_resize(self) -> None:
        self._show_tabs()

    def on_key(self, event: events.Key) -> None:
        if self.screen is self.pane.screen and self.pane.hold(event.key):
            event.prevent_default()

    def _poll(self) -> None:
        started = time.monotonic()

        def polled(mark: str, trouble: str) -> None:
            if mark != self._stamp:
                self.action_reload()
            if trouble and trouble != self._trouble and self.pane.result:
                self.say(f"Live updates have stopped. {trouble}", "error")
            self._stamp, self._trouble = mark, trouble
            # One slow poll, as at the start or after much was written, says little of the next.
            before, self._took = self._took, time.monotonic() - started
            rest = min(SLOWEST, max(QUICKEST, REST * min(before, self._took)))
            self.set_timer(rest, self._poll)

        request = Call(CHANGE_STAMP, StampParams(self.filters.repo))
        load = Load(request, lambda stamp: polled(stamp["mark"], ""), partial(polled, ""))
        self.loader.send(POLL, load)

    def action_reload(self) -> None:
        self.generation += 1
        self.pane.load()

    def _show_state(self) -> None:
        now, running = time.monotonic(), self.loader.running
        waiting = [running[t] for t in (self.pane.TITLE, ACTION) if t in running]
        said = "not live" if self._trouble else "live"
        if slow := [now - each.started for each in waiting if now - each.started > NOTICEABLE]:
            said = f"working, {max(slow):.0f} s"
        if shares := [e.progress for e in running.values() if e.progress is not None]:
            said = f"Reading transcripts {bar(shares[0]):░<10} {percent(shares[0])}"
        if said != self._said:
            self._said = said
            self._state.update(Text(said))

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
        demo = Text(f"{DEMO} " if self._demo else "", "bold yellow")
        self._scope.update(Text.assemble(demo, shown(self.pane.covered(self.filters))))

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

    def open_units(self, native: str | None) -> None:
        pane = self.panes["units"]
        assert isinstance(pane, Units)
        pane.choose(native)
        self.action_open("units")

    def _turn_to(self, pane: Pane[Any]) -> None:
        self.pane.display, pane.display, self.pane = False, True, pane
        pane.load()
        pane.take_focus()
        self._show_tabs()

    def action_period(self) -> None:
        self._look_at(self.filters.with_next_period())

    def action_projects(self) -> None:
        self._look_at(self.filters._replace(everywhere=not self.filters.everywhere))

    def action_agent(self) -> None:
        self._look_at(self.filters.with_next_agent())

    def _look_at(self, filters: Filters) -> None:
        self.filters = filters
        self._turn_to(self.pane)

    def action_help(self) -> None:
        self.notice([Title("Keys"), Table((), HELP, align="<<", flexible=1)])

    def action_menu(self) -> None:
        self.push_screen(Menu({name: each[0] for name, each in ACTIONS.items()}), self.action_do)

    def action_do(self, name: str | None) -> None:
        if name:
            ACTIONS[name][1](self)

    def act(self, request: Request[R], then: Callable[[R], None], changes: bool = False) -> None:
        # One at a time, so that no outcome goes unreported and no key acts twice.
        if ACTION in self.loader.running:
            self.say("The last action is still at work. Try again when it is done.", "warning")
            return

        def done(result: R) -> None:
            then(result)
            self._warned -= set(warnings := messages(result, "notices", "warnings"))
            self.warn_once(warnings)

        self.loader.send(ACTION, Load(request, done, partial(self.say, severity="error"), changes))

    def change(self, request: Request[R], outcome: Callable[[R], str]) -> None:
        def done(result: R) -> None:
            for error in (errors := messages(result, "errors")):
                self.say(error, "error")
            if not errors:
                self.say(outcome(result))
            self.action_reload()

        self.act(request, done, changes=True)

    def confirm(
        self, plan: Iterable[Block], request: Request[R], outcome: Callable[[R], str]
    ) -> None:
        self.push_screen(Confirm(plan), lambda yes: self.change(request, outcome) if yes else None)

    def notice(self, blocks: Iterable[Block]) -> None:
        self.push_screen(Notice(blocks))

    def ask(self, question: str, then: Callable[[str], None]) -> None:
        self.push_screen(Ask(question), lambda answer: None if answer is None else then(answer))

    def warn_once(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                self.say(warning, "warning")

    def say(self, message: str, severity: SeverityLevel = "information") -> None:
        text = "\n".join(map(shown, message.splitlines()))
        seconds = 4 if severity == "information" else 12
        self.notify(text, severity=severity, timeout=seconds, markup=False)

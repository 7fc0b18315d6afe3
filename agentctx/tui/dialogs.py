"""What is laid over the panes: a notice, a confirmation, a question and a menu."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from agentctx.views.blocks import Block, Title
from agentctx.views.render.terminal import Page

HELP = [
    ("1-9  [ ]", "A pane, or the one before or after"),
    ("↑ ↓  j k", "Move; also Page Up, Page Down, Home and End"),
    ("Enter  Esc", "Look closer, and go back"),
    ("Tab", "Between a list and the text below it"),
    ("d  p  g", "The period; this project or all; the agent"),
    ("s  x", "Sync the context; all actions"),
    ("Ctrl+R  q", "Load again; quit"),
    ("", ""),
    ("Audit", "m limits; w waste by class, and ← → turn to another"),
    ("Sessions", "o changes the order, / finds, u lists the units of work"),
    ("Units", "← → prompt, skill, tool and more; w a prompt's words"),
    ("A session", "t thread, w waste, l ledger, u units. A ! is a cache break"),
    ("Ledger", "→ opens a line, ← closes it"),
    ("Fixes", "a applies, u undoes. Both show the change first"),
    ("Notes", "a approves, r rejects"),
    ("Tasks, Digests", "n makes a new one"),
]


class Notice(ModalScreen[bool]):
    BINDINGS = [("escape,q,question_mark", "dismiss(False)")]
    KEYS = "Escape closes. ↑ and ↓ scroll."

    def __init__(self, blocks: Iterable[Block]) -> None:
        super().__init__()
        self._heading, *self._blocks = blocks

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Page([self._heading]))
            yield VerticalScroll(Static(Page(self._blocks)))
            yield Static(self.KEYS, classes="keys")


class Confirm(Notice):
    BINDINGS = [("y", "dismiss(True)"), ("n", "dismiss(False)")]
    KEYS = "Make this change? y does, n does not."


class Ask(ModalScreen[str | None]):
    BINDINGS = [("escape", "dismiss(None)")]

    def __init__(self, question: str) -> None:
        super().__init__()
        self._question = question

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Page([Title(self._question)]))
            yield Input()
            yield Static("Enter goes on, Escape does not.", classes="keys")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class Menu(ModalScreen[str | None]):
    BINDINGS = [("escape,q,x", "dismiss(None)")]

    def __init__(self, choices: dict[str, str]) -> None:
        super().__init__()
        self._choices = choices

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(Page([Title("Actions")]))
            yield OptionList(*(Option(text, name) for name, text in self._choices.items()))
            yield Static("Enter chooses, Escape closes.", classes="keys")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option.id)

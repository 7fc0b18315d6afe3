"""What panes and actions may ask of the dashboard."""

from collections.abc import Callable, Iterable
from typing import Protocol

from agentctx.api.base import R
from agentctx.tui.filters import Filters
from agentctx.tui.loader import Loader, Request
from agentctx.views.blocks import Block


class Host(Protocol):
    filters: Filters
    loader: Loader
    generation: int  # Raised whenever earlier results may be out of date.

    def act(self, request: Request[R], then: Callable[[R], None]) -> None:
        """Run an operation that changes nothing, and hand its result on."""

    def change(self, request: Request[R], outcome: Callable[[R], str]) -> None:
        """Run an operation that changes something, say its outcome, and load the pane again."""

    def confirm(
        self, plan: Iterable[Block], request: Request[R], outcome: Callable[[R], str]
    ) -> None:
        """Show the plan, whose first block is its title, and make the change if the user agrees."""

    def notice(self, blocks: Iterable[Block]) -> None:
        """Show the blocks in a dialog. The first is its title."""

    def ask(self, question: str, then: Callable[[str], None]) -> None:
        """Ask for a line of text, and hand it on unless the user cancels."""

    def warn_once(self, warnings: Iterable[str]) -> None:
        """Show each warning that has not been shown yet, however often its pane is loaded."""

    def open_units(self, native: str | None) -> None:
        """Turn to the units of work of the session with this id, or with None of all sessions."""

    def open_session(self, native: str) -> None:
        """Turn to the session with this id."""

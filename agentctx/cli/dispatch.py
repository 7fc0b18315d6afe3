"""The one dispatcher: the daemon runs an operation if it can, and otherwise this process does."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import cast

from agentctx.api.base import Op, P, Progress, R, flattened
from agentctx.client import remote
from agentctx.core import caller


def perform(op: Op[P, R], params: P, *, demo: bool = False, screen: bool = False) -> R:
    """Run the operation, with a progress bar if it is long.

    With `screen`, the terminal's renderer is loaded while the daemon works.
    """

    def meanwhile() -> None:
        if screen:
            import_module("agentctx.views.render.terminal")

    if demo:
        from agentctx.operations import demo as demonstration

        return demonstration.run(op, params, caller.current())
    with progress_bar() as progress:
        return perform_quietly(op, params, progress, meanwhile)


def perform_quietly(
    op: Op[P, R], params: P, progress: Progress, meanwhile: Callable[[], None] = lambda: None
) -> R:
    """Run the operation and print nothing. Any thread may call this."""
    if op.runs != "caller" and (result := ask_daemon(op, params, progress, meanwhile)) is not None:
        return result
    from agentctx.operations import table

    return table.call(op, params, caller.current(), progress)


def ask_daemon(
    op: Op[P, R],
    params: P,
    progress: Progress = lambda done, total: None,
    meanwhile: Callable[[], None] = lambda: None,
) -> R | None:
    """Return the daemon's result, or None if no daemon serves this caller."""
    result = remote.ask(caller.current(), op.name, flattened(params), progress, meanwhile)
    return cast("R | None", result)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yield a function that draws a bar on the terminal, which appears at its first call."""
    with ExitStack() as stack:
        bar = None

        def update(done: int, total: int) -> None:
            nonlocal bar
            if not sys.stderr.isatty():
                return
            if bar is None:
                from rich import progress
                from rich.console import Console

                columns = progress.BarColumn(), progress.TaskProgressColumn()
                bar = progress.Progress(
                    "Reading transcripts", *columns, console=Console(stderr=True), transient=True
                )
                stack.enter_context(bar).add_task("")
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield update

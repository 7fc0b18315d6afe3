"""Announces a saved digest: on the desktop, or through the user's own command."""

from collections.abc import Callable
from functools import partial
from typing import Final, Literal

from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.operations.base import Context
from agentctx.service import notify
from agentctx.store import jobs

Channel = Literal["desktop", "command"]
DESKTOP: Final = "desktop"
COMMAND: Final = "command"


def channels(context: Context) -> list[Channel]:
    wanted = context.settings.notify
    found: list[Channel] = [DESKTOP] if wanted.desktop else []
    return [*found, COMMAND] if wanted.command else found


def announce(context: Context, name: str, notice: list[str], days: int, channel: str) -> str | None:
    """Return the error, if any. The attempt is recorded first, so a crash sends nothing twice."""
    from agentctx.views.digest import opening  # An idle daemon does without the views.

    path = context.folders.digests / f"{name}.md"
    title, text = notice
    click = notify.Click("Open the report", opening(days))
    send: Callable[[], None] = partial(notify.desktop, title, text, click)
    if channel == COMMAND:
        send = partial(notify.command, context.settings.notify.command, path, title)
    attempt = jobs.Delivery(name, channel, clock.now(), "The daemon stopped during the delivery.")
    jobs.record_delivery(context.db, attempt)
    try:
        send()
        error = None
    except AgentctxError as failure:
        error = str(failure)
    jobs.record_delivery(context.db, attempt._replace(error=error))
    return error

"""Desktop notifications over D-Bus.

Run as a module, it shows one that can be clicked. A server tells of a click only the connection
that sent the notification, so a small process stays behind to hold that connection.
"""

import html
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from jeepney import DBusAddress, HeaderFields, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from agentctx.core.errors import AgentctxError

WAIT_SECONDS = 7 * 24 * 3600  # For a click. A desktop may keep a notification in its list for days.
_NAME = "org.freedesktop.Notifications"
_ADDRESS = DBusAddress("/org/freedesktop/Notifications", _NAME, _NAME)


class Server:
    """The desktop's notification server."""

    def __init__(self, connection: Any, seconds: float) -> None:
        self._connection, self._seconds = connection, seconds
        self.capabilities: list[str] = self._ask(new_method_call(_ADDRESS, "GetCapabilities"))[0]

    def show(self, title: str, body: str, action: str = "") -> int:
        """Show a notification, and return its number. `action` says what a click does."""
        if "body-markup" in self.capabilities:
            body = html.escape(body, quote=False)
        if action:
            self._ask(message_bus.AddMatch(MatchRule(type="signal", interface=_NAME)))
        actions = ["default", action] if action else []
        call = new_method_call(
            _ADDRESS, "Notify", "susssasa{sv}i", ("agentctx", 0, "", title, body, actions, {}, -1)
        )
        return int(self._ask(call)[0])

    def wait_for_click(self, number: int) -> bool:
        """Return whether the notification was clicked before it was closed, or the bus was."""
        deadline = time.monotonic() + WAIT_SECONDS
        with suppress(OSError):
            while True:
                message = self._connection.receive(timeout=deadline - time.monotonic())
                event = message.header.fields.get(HeaderFields.member)
                if event in ("ActionInvoked", "NotificationClosed") and message.body[0] == number:
                    return bool(event == "ActionInvoked")
        return False

    def _ask(self, message: Any) -> Any:
        return unwrap_msg(self._connection.send_and_get_reply(message, timeout=self._seconds))


@contextmanager
def server(seconds: float = 10) -> Iterator[Server]:
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    bus = os.environ.get("DBUS_SESSION_BUS_ADDRESS") or (runtime and f"unix:path={runtime}/bus")
    if not bus:
        raise AgentctxError("There is no D-Bus session.")
    try:
        with open_dbus_connection(bus) as connection:
            yield Server(connection, seconds)
    except Exception as error:  # jeepney has no one base class for what a bus can do wrong.
        reason = str(error)[:200] or type(error).__name__
        raise AgentctxError(f"No notification service answered: {reason}.") from error


def _show_and_stay(title: str, body: str, action: str, command: Sequence[str]) -> None:
    with server() as desktop:
        number = desktop.show(title, body, action)
        if os.fork():
            os._exit(0)  # Whoever started this process now knows that the notification is shown.
        if desktop.wait_for_click(number):
            os.execv(command[0], list(command))


if __name__ == "__main__":
    try:
        _show_and_stay(*json.load(sys.stdin))
    except AgentctxError as failure:
        sys.exit(str(failure))

"""Tells the user of a digest or an alert. Each way either works or raises, with the reason."""

import html
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentctx.client import life
from agentctx.core.errors import AgentctxError

PATIENCE = 60  # Seconds, for a command.
NO_DESKTOP = "Set `desktop = false` under [notify] if this machine has no desktop."
_BUS = "org.freedesktop.Notifications"
# The texts travel as arguments, so they cannot become AppleScript.
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)


def desktop(title: str, body: str) -> None:
    if sys.platform == "darwin":
        _run(["osascript", "-e", _APPLESCRIPT, title, body], b"", {})
    else:
        _over_dbus(title, body)


def silence() -> str:
    """Why the desktop would show nothing, as far as one can tell without showing anything."""
    if sys.platform == "darwin":
        return "" if shutil.which("osascript") else "osascript is not on the PATH."
    try:
        _over_dbus(None, "", seconds=3)
    except AgentctxError as error:
        return str(error).removesuffix(f" {NO_DESKTOP}")
    return ""


def command(line: str | Sequence[str], digest: Path, title: str) -> None:
    """A string is run by the shell. Nothing of the digest becomes part of the command."""
    env = {"AGENTCTX_DIGEST_TITLE": title, "AGENTCTX_DIGEST_HTML": str(digest.with_suffix(".html"))}
    env["PATH"] = life.search_path(str(Path.home()))  # So that a trial shows what the daemon gets.
    try:
        text = digest.read_bytes()
    except OSError as error:
        raise AgentctxError(f"Cannot read {digest}: {error.strerror}.") from error
    _run(["/bin/sh", "-c", line] if isinstance(line, str) else line, text, env)


def _over_dbus(title: str | None, body: str, seconds: float = 10) -> None:
    """Without a title, the server is only asked what it can do."""
    from jeepney import DBusAddress, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    runtime = os.environ.get("XDG_RUNTIME_DIR")
    bus = os.environ.get("DBUS_SESSION_BUS_ADDRESS") or (runtime and f"unix:path={runtime}/bus")
    if not bus:
        raise AgentctxError(f"There is no D-Bus session. {NO_DESKTOP}")
    address = DBusAddress("/org/freedesktop/Notifications", _BUS, _BUS)
    try:
        with open_dbus_connection(bus) as connection:

            def call(*message: Any) -> Any:
                reply = connection.send_and_get_reply(
                    new_method_call(address, *message), timeout=seconds
                )
                return unwrap_msg(reply)

            if "body-markup" in call("GetCapabilities")[0]:
                body = html.escape(body, quote=False)
            if title is not None:
                call("Notify", "susssasa{sv}i", ("agentctx", 0, "", title, body, [], {}, -1))
    except Exception as error:  # jeepney has no one base class for what a bus can do wrong.
        reason = str(error)[:200] or type(error).__name__
        raise AgentctxError(f"No notification service answered: {reason}. {NO_DESKTOP}") from error


def _run(argv: Sequence[str], text: bytes, env: Mapping[str, str]) -> None:
    try:
        with subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env={**os.environ, **env},
            cwd=Path.home(),
            start_new_session=True,
        ) as process:
            try:
                complaint = process.communicate(text, PATIENCE)[1]
            except subprocess.TimeoutExpired:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise AgentctxError(f"{argv[0]} was stopped after {PATIENCE} s.") from None
    except (OSError, ValueError) as error:
        raise AgentctxError(f"Cannot run {argv[0]}: {error}. Give its full path.") from error
    if process.returncode:
        said = complaint.decode(errors="replace").strip()[-300:]
        raise AgentctxError(f"{argv[0]} exited with {process.returncode}. {said}".strip())

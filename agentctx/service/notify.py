"""Tells the user of a digest or an alert. Each way either works or raises, with the reason."""

import html
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentctx.client import daemon_process
from agentctx.core.errors import AgentctxError
from agentctx.core.masking import masked

TIMEOUT_SECONDS = 60  # Seconds, for a command.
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


def why_silent() -> str:
    """Return why the desktop would show nothing, as far as is known without showing anything."""
    if sys.platform == "darwin":
        return "" if shutil.which("osascript") else "osascript is not on the PATH."
    try:
        _over_dbus(None, "", seconds=3)
    except AgentctxError as error:
        return str(error).removesuffix(f" {NO_DESKTOP}")
    return ""


def command(line: str | Sequence[str], digest: Path, title: str) -> None:
    """Run the user's command, by the shell if it is a string.

    Nothing of the digest becomes part of the command.
    """
    env = {"AGENTCTX_DIGEST_TITLE": title, "AGENTCTX_DIGEST_HTML": str(digest.with_suffix(".html"))}
    env["PATH"] = daemon_process.search_path(
        str(Path.home())
    )  # So that a trial shows what the daemon gets.
    try:
        text = digest.read_bytes()
    except OSError as error:
        raise AgentctxError(f"Cannot read {digest}: {error.strerror}.") from error
    _run(["/bin/sh", "-c", line] if isinstance(line, str) else line, text, env)


def _over_dbus(title: str | None, body: str, seconds: float = 10) -> None:
    """Send a notification. Without a title, only ask the server what it can do."""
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
    """Run a command with files as streams: a pipe would stay open in a viewer that it starts."""
    try:
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(text)
            given.seek(0)
            with subprocess.Popen(
                argv,
                stdin=given,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env={**os.environ, **env},
                cwd=Path.home(),
                start_new_session=True,
            ) as process:
                try:
                    process.wait(TIMEOUT_SECONDS)
                except subprocess.TimeoutExpired:
                    with suppress(OSError):
                        os.killpg(process.pid, signal.SIGKILL)
                    raise AgentctxError(
                        f"{argv[0]} was stopped after {TIMEOUT_SECONDS} s."
                    ) from None
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - 10_000))
            said = masked(errors.read().decode(errors="replace")).strip()[-300:]
    except (OSError, ValueError) as error:
        raise AgentctxError(f"Cannot run {argv[0]}: {error}. Give its full path.") from error
    if process.returncode:
        raise AgentctxError(f"{argv[0]} exited with {process.returncode}. {said}".strip())

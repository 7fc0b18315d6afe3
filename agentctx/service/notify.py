"""Tells the user of a digest or an alert. Each way either works or raises, with the reason."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.client import daemon_process
from agentctx.core import worker
from agentctx.core.errors import AgentctxError
from agentctx.core.masking import masked

TIMEOUT_SECONDS = 60  # Seconds, for a command.
NO_DESKTOP = "Set `desktop = false` under [notify] if this machine has no desktop."
# A browser that a systemd service started would end with the service, and might know no display.
_OWN_UNIT = "systemd-run --user --quiet --collect --property=KillMode=process xdg-open %s"
# The texts travel as arguments, so they cannot become AppleScript.
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)


class Click(NamedTuple):
    """What a click on a notification does."""

    label: str
    arguments: list[str]  # Of agentctx.


def desktop(title: str, body: str, click: Click | None = None) -> None:
    """Show a notification. On macOS, and on some Linux desktops, a click does nothing."""
    if sys.platform == "darwin":
        _run(["osascript", "-e", _APPLESCRIPT, title, body], b"", {})
        return
    try:
        _over_dbus(title, body, click)
    except AgentctxError as error:
        raise AgentctxError(f"{error} {NO_DESKTOP}") from error


def _over_dbus(title: str, body: str, click: Click | None) -> None:
    from agentctx.service import dbus

    with dbus.server() as server:
        if click is None or "actions" not in server.capabilities:
            server.show(title, body)
            return
    order = json.dumps([title, body, click.label, worker.command("agentctx", *click.arguments)])
    as_service = {"BROWSER": _OWN_UNIT} if "INVOCATION_ID" in os.environ else {}
    _run(worker.command(dbus.__name__), order.encode(), as_service)


def why_silent() -> str:
    """Return why the desktop would show nothing, as far as is known without showing anything."""
    if sys.platform == "darwin":
        return "" if shutil.which("osascript") else "osascript is not on the PATH."
    from agentctx.service import dbus

    try:
        with dbus.server(seconds=3):
            return ""
    except AgentctxError as error:
        return str(error)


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

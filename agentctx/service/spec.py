"""What any service manager needs to know in order to run the daemon, and what each can do."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, Protocol

from agentctx.core.errors import AgentctxError

MARKER = "Written by `agentctx daemon install`, which replaces it."
WAITING = "The daemon runs, but records nothing until this is mended:"


class Spec(NamedTuple):
    launcher: list[str]
    env: dict[str, str]
    socket: str


class Manager(Protocol):
    NAME: str

    def unavailable(self, home: str) -> str | None:
        """Return why this manager cannot be used here, or None if it can."""

    def paths(self, home: str) -> list[Path]:
        """Return the service's files, whether or not they exist."""

    def render(self, spec: Spec) -> list[bytes]:
        """Return the contents of the service's files, in the order of `paths`."""

    def read(self, data: bytes) -> tuple[list[str], dict[str, str]]:
        """Return the command and the variables in the first of the service's files."""

    def enable(self, home: str) -> None: ...

    def disable(self, home: str) -> None: ...

    def start(self, home: str) -> None: ...

    def stop(self, home: str) -> None: ...

    def forget(self, home: str) -> None:
        """Tell the manager that the service's files have been removed."""


def launcher(home: str) -> list[str]:
    """Return the command that starts this installation of agentctx.

    The installer's link is preferred to the file behind it, whose folder an upgrade replaces.
    """
    script = Path(sys.executable).with_name("agentctx")
    invoked = Path(sys.argv[0]).absolute()
    if invoked.name == "agentctx" and invoked.is_file():
        script = invoked
    if not script.is_file():
        return [sys.executable, "-P", "-m", "agentctx"]
    for link in (f"{home}/.local/bin/agentctx", shutil.which("agentctx")):
        if link and os.path.islink(link) and os.path.realpath(link) == os.path.realpath(script):
            return [os.path.abspath(link)]
    return [os.path.normpath(script)]


def run_command(*command: str) -> subprocess.CompletedProcess[str]:
    """Run a command and return its result. A program that is missing or stuck has failed."""
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 127, "", str(error))


def run_or_raise(*command: str) -> None:
    if (done := run_command(*command)).returncode:
        raise AgentctxError(
            f"`{' '.join(command)}` failed: {done.stderr.strip()[-300:]} "
            "`agentctx daemon run` works without a service manager."
        )

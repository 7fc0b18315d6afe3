"""A launchd agent, for macOS."""

import os
import plistlib
from pathlib import Path

from agentctx.client import daemon_process
from agentctx.service.spec import MARKER, Spec, run_command, run_or_raise

NAME = "launchd"
LABEL = "dev.agentctx.daemon"


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _target() -> str:
    return f"{_domain()}/{LABEL}"


def unavailable(home: str) -> str | None:
    absent = run_command("launchctl", "print", _domain()).returncode
    return "launchd has no desktop session for you, as over SSH" if absent else None


def paths(home: str) -> list[Path]:
    return [Path(home, "Library/LaunchAgents", f"{LABEL}.plist")]


def render(spec: Spec) -> list[bytes]:
    job = {
        "Label": LABEL,
        "Comment": MARKER,
        "ProgramArguments": [*spec.launcher, "daemon", "run", "--under", "launchd"],
        "EnvironmentVariables": spec.env,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "Nice": 10,
        "ProcessType": "Interactive",  # Any other is throttled, and agents wait for its answers.
    }
    return [plistlib.dumps(job)]


def read(data: bytes) -> tuple[list[str], dict[str, str]]:
    job = plistlib.loads(data)
    return list(job["ProgramArguments"]), dict(job.get("EnvironmentVariables", {}))


def enable(home: str) -> None:
    run_or_raise("launchctl", "enable", _target())


def disable(home: str) -> None:
    """Do nothing: removing the file is enough, and `launchctl disable` would outlast an install."""


def start(home: str) -> None:
    if _is_loaded():
        run_or_raise("launchctl", "kickstart", _target())
        return
    bootstrap = "launchctl", "bootstrap", _domain(), str(paths(home)[0])
    # For a moment after a bootout, this fails with error 5.
    daemon_process.eventually(lambda: run_command(*bootstrap).returncode != 5)
    if not _is_loaded():
        run_or_raise(*bootstrap)


def stop(home: str) -> None:
    if _is_loaded():
        run_command("launchctl", "bootout", _target())
        daemon_process.eventually(lambda: not _is_loaded())  # It returns before the job has gone.


def forget(home: str) -> None:
    """Do nothing: launchd keeps nothing of a job that has been booted out."""


def _is_loaded() -> bool:
    return not run_command("launchctl", "print", _target()).returncode

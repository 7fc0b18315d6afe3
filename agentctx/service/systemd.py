"""A systemd user service, with a socket that starts it on demand."""

import os
import shlex
import shutil
from pathlib import Path

from agentctx.core import caller
from agentctx.service.spec import MARKER, Spec, run_command, run_or_raise

NAME = "systemd"
UNITS = ("agentctx.service", "agentctx.socket")
_CONTROL = ("systemctl", "--user")


def unavailable(home: str) -> str | None:
    if not shutil.which("systemctl"):
        return "systemctl is not installed"
    done = run_command(*_CONTROL, "show-environment")
    if done.returncode:
        return "no systemd user manager answers"
    # Under `sudo` or a changed HOME, the manager would look for units somewhere else.
    homes = [line[5:] for line in done.stdout.splitlines() if line.startswith("HOME=/")]
    if homes and Path(homes[0]).resolve() != Path(home).resolve():
        return "the systemd user manager belongs to another home folder"
    return None


def paths(home: str) -> list[Path]:
    """Return the units' files, ignoring XDG_CONFIG_HOME, which systemd does not see in a shell."""
    return [Path(home, ".config/systemd/user", unit) for unit in UNITS]


def render(spec: Spec) -> list[bytes]:
    """Return the units. Neither limits its starts, as a reinstall may hide the program for long."""
    launcher = " ".join(map(_quoted, spec.launcher))
    variables = "".join(f"Environment={_quoted(f'{k}={v}')}\n" for k, v in sorted(spec.env.items()))
    service = f"""# {MARKER}
[Unit]
Description=agentctx: token accounting for coding agents
Wants=agentctx.socket
After=agentctx.socket
StartLimitIntervalSec=0

[Service]
ExecStart={launcher} daemon run --under systemd
{variables}UnsetEnvironment={" ".join(name for name in caller.LOCATIONS if name not in spec.env)}
Restart=on-failure
RestartSec=3
Nice=10
IOSchedulingClass=best-effort
IOSchedulingPriority=7

[Install]
WantedBy=default.target
"""
    socket = f"""# {MARKER}
[Unit]
Description=agentctx: socket for commands and MCP

[Socket]
ListenStream={_literal(spec.socket)}
SocketMode=0600
DirectoryMode=0700
RemoveOnStop=yes
TriggerLimitIntervalSec=0

[Install]
WantedBy=sockets.target
"""
    return [text.encode(errors="surrogateescape") for text in (service, socket)]


def read(data: bytes) -> tuple[list[str], dict[str, str]]:
    words: dict[str, list[str]] = {"ExecStart": [], "Environment": []}
    for line in os.fsdecode(data).split("\n"):
        key, _, value = line.partition("=")
        if key in words:
            words[key] += shlex.split(value.replace("%%", "%"))
    return words["ExecStart"], dict(each.split("=", 1) for each in words["Environment"])


def enable(home: str) -> None:
    run_or_raise(*_CONTROL, "daemon-reload")
    # By path, for a manager whose own XDG_CONFIG_HOME is elsewhere.
    run_or_raise(*_CONTROL, "enable", *map(str, paths(home)))


def disable(home: str) -> None:
    run_command(*_CONTROL, "disable", *UNITS)


def start(home: str) -> None:
    run_command(*_CONTROL, "reset-failed", *UNITS)
    run_or_raise(*_CONTROL, "start", *UNITS)


def stop(home: str) -> None:
    """Stop the socket as well as the service, or the next client would start the service again."""
    run_command(*_CONTROL, "stop", *reversed(UNITS))


def forget(home: str) -> None:
    run_command(*_CONTROL, "daemon-reload")
    run_command(*_CONTROL, "reset-failed", *UNITS)


def _literal(text: str) -> str:
    return text.replace("%", "%%")


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{_literal(escaped)}"'

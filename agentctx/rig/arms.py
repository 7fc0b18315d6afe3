"""The arms: each is one way of setting an agent up."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text_files import exact_text_of

BASELINE = "baseline"
_ALIASES = {"cram": "context"}


class Server(Struct, frozen=True, forbid_unknown_fields=True):
    command: str
    args: list[str] = []
    env: dict[str, str] = {}


class Arm(Struct, frozen=True, forbid_unknown_fields=True):
    """One way to set an agent up. Texts may have {workspace}, {port} and ${VARIABLE}.

    Commands are run by `sh`.
    """

    setup: str = ""
    service: str = ""  # Runs for as long as the trial, which starts once {port} is open.
    mcp: dict[str, Server] = {}
    instructions: str = ""
    env: dict[str, str] = {}
    settings: dict[str, Any] = {}  # Keys for the agent's own file of settings.
    programs: dict[str, str] = {}  # The programs that it needs, each with how to get it.
    variables: list[str] = []  # The variables that must be set.
    runners: list[str] = []  # The runners that it works with, if not all.
    tools: str = ""  # A pattern for its tools' names, by which `--observe` knows that it was used.
    brief: bool = False  # The agent starts with the task's brief.
    policy: str = ""  # The agent has the smart readers, under this policy.


def resolve(names: str, declared: dict[str, Any], file: Path | None) -> dict[str, Arm]:
    """Return the named arms in order, but with `baseline` first if it is among them."""
    known = _read(Path(__file__).with_name("arms.json")) | declared | (_read(file) if file else {})
    chosen = {}
    named = filter(None, map(str.strip, names.split(",")))
    for name in sorted(named, key=lambda name: name != BASELINE):
        if (given := known.get(name, known.get(_ALIASES.get(name, "")))) is None:
            raise UsageError(
                f"There is no arm called {name}. Use one of {', '.join(known)}, or declare it "
                'under "arms" in the corpus.'
            )
        if name in chosen:
            raise UsageError(
                f"{name} is named twice. For a second one, declare it under another name."
            )
        try:
            chosen[name] = msgspec.convert(given, Arm)
        except msgspec.ValidationError as error:
            raise AgentctxError(
                f"The arm {name} is not valid: {error}. See docs/guides/rig.md."
            ) from None
    if not chosen:
        raise UsageError("Name the arms, as in --arms baseline,readers.")
    return chosen


def missing(arm: Arm, runner: str) -> list[str]:
    """Return the programs, variables or runner that the arm needs and lacks."""
    found = [f"the program {p} ({how})" for p, how in arm.programs.items() if not shutil.which(p)]
    servers = {server.command for server in arm.mcp.values()} - arm.programs.keys()
    found += [
        f"the program {each}" for each in servers if "{" not in each and not shutil.which(each)
    ]
    found += [f"the variable {name}" for name in arm.variables if not os.environ.get(name)]
    usable = arm.runners or (["claude", "codex", "command"] if arm.mcp else [runner])
    if arm.settings and not arm.runners:
        usable = ["claude", "codex"]
    return found if runner in usable else [*found, f"the runner {' or '.join(usable)}"]


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(exact_text_of(path.read_bytes())))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise AgentctxError(
            f"Cannot read arms from {path}: {error}. Make it a JSON object of them."
        ) from None

"""The arms: each is one way of setting an agent up."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.events import EFFORTS
from agentctx.core.text_files import exact_text_of

BASELINE = "baseline"
_ALIASES = {"cram": "context"}
_CHOICES = "model", "subagent-model", "effort"  # Each makes an arm, as in `model=NAME`.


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
    model: str = ""
    subagent_model: str = ""
    effort: str = ""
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
        if (given := known.get(name, known.get(_ALIASES.get(name, ""), _choice(name)))) is None:
            offered = ", ".join([*known, *(f"{key}=NAME" for key in _CHOICES)])
            raise UsageError(
                f"There is no arm called {name}. Use one of {offered}, or declare it "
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
        if (effort := chosen[name].effort) and effort not in EFFORTS:
            raise UsageError(f"There is no effort {effort}. Use one of {', '.join(EFFORTS)}.")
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
    usable = arm.runners or _able_runners(arm) or [runner]
    return found if runner in usable else [*found, f"the runner {' or '.join(usable)}"]


def _able_runners(arm: Arm) -> list[str]:
    """Return the runners that can give an agent all that the arm sets, or none if any can."""
    if arm.settings or arm.subagent_model or arm.effort or (arm.model and arm.mcp):
        return ["claude", "codex"]
    if arm.model:
        return ["claude", "codex", "builtin"]
    return ["claude", "codex", "command"] if arm.mcp else []


def _choice(name: str) -> dict[str, str] | None:
    """Return the arm that a name such as `effort=low` stands for."""
    key, _, value = name.partition("=")
    return {key.replace("-", "_"): value} if key in _CHOICES and value else None


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(exact_text_of(path.read_bytes())))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise AgentctxError(
            f"Cannot read arms from {path}: {error}. Make it a JSON object of them."
        ) from None

"""Checks each agent's registration, and the MCP server behind the bridge."""

import json
import shutil
import uuid
from contextlib import suppress
from functools import partial
from typing import Any

from agentctx.client import claude_plugin, mcp_connection, remote
from agentctx.connect import agents, parts
from agentctx.connect.entry import Entry
from agentctx.connect.registration import Registration
from agentctx.connect.restore_hook import RestoreHook
from agentctx.connect.shell_command import is_launcher
from agentctx.connect.skill import Skill
from agentctx.connect.status_line import StatusLine
from agentctx.core import processes
from agentctx.core.agents import AGENTS
from agentctx.core.caller import MEMORY
from agentctx.core.errors import AgentctxError
from agentctx.core.version import VERSION
from agentctx.operations.doctor import programs
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Finding, Findings
from agentctx.service import spec

TIMEOUT_SECONDS = 30
TOOL = "get_architecture"  # It records nothing, and reads no transcripts.
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "agentctx-doctor", "version": VERSION},
}
_CONVERSATION: list[dict[str, Any]] = [
    {"id": 1, "method": "initialize", "params": _HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/call", "params": {"name": TOOL, "arguments": {}}},
]


def round_trip(environment: Environment) -> Findings:
    """Call a tool through the bridge. It must return a word planted in a scratch project."""
    environment.require_basics()
    folder, word = environment.scratch(), uuid.uuid4().hex
    (folder / ".ai-context").mkdir()
    (folder / ".ai-context/ARCHITECTURE.md").write_text(word)
    env = processes.inherited()
    if not environment.answer:
        env |= {mcp_connection.PRIVATE: "1", "AGENTCTX_AUDIT_DB": MEMORY}
    argv = [*spec.launcher(environment.home), "mcp", "--tools", "all"]
    lines = b"".join(remote.encoded({"jsonrpc": "2.0"} | each) for each in _CONVERSATION)
    ended = processes.run(argv, folder, env, TIMEOUT_SECONDS, lines)
    server = "the daemon" if environment.answer else "a server of its own"
    if word in (said := _reply(ended.output)):
        yield Finding("ok", f"The bridge called a tool, through {server}.")
        return
    said = f"No answer in {TIMEOUT_SECONDS} s." if ended.code is None else said
    remedy = "Run `agentctx daemon restart`; `agentctx daemon logs` may say why."
    yield Finding(
        "fail",
        f"The bridge could not call a tool through {server}. {said} {ended.errors[-200:]}".strip(),
        remedy if environment.answer else "Install agentctx again.",
    )


def _reply(output: str) -> str:
    for line in output.splitlines():
        with suppress(ValueError, LookupError, TypeError):
            if (reply := json.loads(line))["id"] == 2:
                failed = reply.get("error")
                return str(failed["message"] if failed else reply["result"]["content"][0]["text"])
    return ""


def registrations(environment: Environment) -> Findings:
    records, found = agents.records(environment.home), []
    for name, config in agents.configs(environment.caller).items():
        connect = f"agentctx connect {name}"
        if server := _entry(environment, Registration(config, records), name, connect):
            found.append(server)
        elif claude_plugin.is_enabled(name, environment.caller):
            found.append(Finding("ok", "Connected by the plugin.", subject=name))
        elif agents.is_present(name, config):
            found.append(Finding("skipped", f"Not connected. `{connect}` does that.", subject=name))
    settings = agents.claude_files(environment.caller).settings
    for entry, part, flag in (
        (RestoreHook(settings, records), "hook", "--hooks"),
        (StatusLine(settings, records), "status line", "--statusline"),
    ):
        if extra := _entry(
            environment, entry, f"claude's {part}", f"agentctx connect claude {flag}"
        ):
            found.append(extra)
    yield from found or [Finding("skipped", "No agent was found.")]
    yield from _skills(environment)


def _skills(environment: Environment) -> Findings:
    """Check that each skill of ours is today's, and is not there twice."""
    home, caller = environment.home, environment.caller
    skills = ((name, parts.skill(name, caller)) for name in reversed(AGENTS))
    for name, skill in {skill.path: (name, skill) for name, skill in skills if skill}.values():
        if not (skill.is_mentioned() and (launcher := skill.launcher())):
            continue
        subject, fix = f"{name}'s skill", "Run `agentctx doctor --fix`."
        if claude_plugin.is_enabled(name, caller):
            yield Finding("warn", "The plugin has it too.", fix, partial(_remove, skill), subject)
        elif skill.current() != skill.wanted(launcher) or not shutil.which(launcher[0]):
            yield Finding(
                "warn", "It is out of date.", fix, partial(_repoint, skill, home), subject
            )


def _remove(skill: Skill) -> str:
    skill.disconnect()
    return f"Removed {skill.path}."


def _entry(environment: Environment, entry: Entry, subject: str, connect: str) -> Finding | None:
    try:
        if not (entry.is_mentioned() and (launcher := entry.launcher())):
            return None
    except AgentctxError as error:
        found = str(error).partition(", so it was left alone")[0]
        return Finding("fail", f"{found}.", f"Correct it, then run `{connect}`.", subject=subject)
    if trouble := programs.trouble(launcher, environment.home):
        # Another version that works, like a wrapper, may be there on purpose.
        ours = trouble.status == "fail" and is_launcher(launcher)
        repair = partial(_repoint, entry, environment.home) if ours else None
        return trouble._replace(remedy=f"Run `{connect}`.", repair=repair, subject=subject)
    current = entry.current()
    if current.get("enabled") is False or current.get("disabled") is True:
        remedy = f"Turn on {entry.label} in {entry.path}."
        return Finding("warn", "Connected, but turned off.", remedy, subject=subject)
    how = "" if is_launcher(launcher) else f" through {launcher[0]}, which was not tried"
    return Finding("ok", f"Connected{how}.", subject=subject)


def _repoint(entry: parts.Piece, home: str) -> str:
    entry.connect(launcher := spec.launcher(home))
    return f"Pointed {entry.label} in {entry.path} at {launcher[0]}."

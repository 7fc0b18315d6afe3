"""The guard's entries among an agent's hooks, one for each event."""

import re
import shlex
from contextlib import suppress
from pathlib import Path

from agentctx.client import claude_plugin
from agentctx.connect import agents, shell_command
from agentctx.connect.entry import NAME, Document
from agentctx.connect.hook_entry import HookEntry
from agentctx.core.agent_traits import GuardHooks
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import user_folders
from agentctx.core.hook_events import END, START

TIMEOUT_SECONDS = 10  # The hook gives up by itself before.
END_TIMEOUT_SECONDS = 3  # An agent may warn of a longer one there.
# The entry may outlive the program, and an agent may complain if nothing reads the event.
_HARMLESS = "$PPID 2>/dev/null || cat >/dev/null"
# Tool calls matter only to a budget that stops. Without that word in the settings, which may be
# UTF-16, Python is not even started.
_GATE = "tr -d '\\0' 2>/dev/null <{settings} | grep -q stop && "
_OURS = re.compile(
    rf"(?:tr -d .* \| grep -q stop && )?(.*) hook guard \w+ .* {re.escape(_HARMLESS)}", re.S
)


class GuardHook(HookEntry):
    """It goes last: an agent that trusts hooks by their position would distrust any that moved."""

    verb = "hook guard"

    def __init__(self, agent: str, hooks: GuardHooks, event: str, caller: Caller) -> None:
        path, records = Path(caller.place(hooks.file)), agents.records(caller.home)
        super().__init__(path, records, event, f"-guard-{event}", hooks.has_comments)
        self.label, self._agent, self._hooks = f"hooks.{event}", agent, hooks
        if tools := dict(hooks.steps).get(event):
            self.group = {"matcher": tools}

    def wanted(self, launcher: list[str]) -> Document:
        hooks, event = self._hooks, self._event[1]
        settings = shlex.quote(str(user_folders().settings))
        command = f"{shlex.join(launcher)} {self.verb} {self._agent} {settings} {_HARMLESS}"
        if event in dict(hooks.steps):
            command = _GATE.format(settings=settings) + command
        seconds = END_TIMEOUT_SECONDS if event == END else TIMEOUT_SECONDS
        new = {"type": "command", "command": command, "timeout": seconds * hooks.ticks_a_second}
        if hooks.shows_name:
            new["name"] = NAME
        return (self.current() or new) | {"command": command}

    def is_turned_off(self) -> bool:
        """Return whether the same file tells the agent to run no hooks at all."""
        if not self._hooks.off_switch:
            return False
        (table, key, value), document = self._hooks.off_switch, self._parsed(self._read())
        holder = document.get(table) if table else document
        return isinstance(holder, dict) and holder.get(key) is value

    def _launcher_in(self, hook: object) -> list[str]:
        found = _OURS.fullmatch(str(hook.get("command"))) if isinstance(hook, dict) else None
        with suppress(ValueError):
            if found and shell_command.is_launcher(words := shlex.split(found[1])):
                return words
        return []


def entries(agent: str, caller: Caller) -> list[GuardHook]:
    """Return the guard's entries, that for prompts first. An agent without hooks has none."""
    if not (hooks := AGENTS[agent].guard):
        return []
    events = hooks.prompt, START, END, *dict(hooks.steps)
    return [GuardHook(agent, hooks, event, caller) for event in events]


def is_guarded(agent: str, caller: Caller) -> bool:
    """Return whether the guard is connected to the agent's prompts. It reads one small file."""
    if claude_plugin.is_enabled(agent, caller):
        return True
    with suppress(AgentctxError):
        return any(each.is_mentioned() and each.launcher() for each in entries(agent, caller)[:1])
    return False

"""What `connect` or `disconnect` would change in each agent's files, and making those changes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from agentctx.api.connect import AgentEdits, Edit, Extras
from agentctx.client import claude_plugin
from agentctx.connect import agents, parts
from agentctx.connect.parts import Piece
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError

_SHOWN = {"type", "command", "args"} | {each.mcp.within for each in AGENTS.values() if each.mcp}
_Single = Literal["hook", "statusline", "skill"]  # The parts that have one entry.


class Wishes(NamedTuple):
    tools: str | None = None
    parts: tuple[str, ...] = ()  # Besides the server.
    replace: bool = False


@dataclass
class Step:
    """A step that fails keeps its error, so that one file which is left alone stops no other."""

    agent: str
    part: str  # "" for the server.
    entry: Piece
    launcher: list[str]  # That the entry should have. Without one, the entry goes.
    by_plugin: bool = False  # The plugin gives this part, so nothing is added.
    # The entry `before` and `after`, as far as they are known.
    sides: dict[str, Any] = field(default_factory=dict)
    changed: bool = False
    error: str | None = None

    def __post_init__(self) -> None:
        entry = self.entry
        if self.by_plugin:
            self.sides = {"before": None, "after": None}
            return
        try:
            self.sides["before"] = entry.current()
            self.sides["after"] = entry.wanted(self.launcher) if self.launcher else entry.restored()
        except AgentctxError as error:
            self.error = str(error)

    @property
    def name(self) -> str:
        return f"{self.agent} {self.part}".strip()

    @property
    def is_pending(self) -> bool:
        return self.error is None and self.sides["before"] != self.sides["after"]

    @property
    def is_users(self) -> bool:
        """Whether the user has their own in the place of this entry."""
        return not self.by_plugin and self.entry.is_users()

    def plain(self) -> Edit:
        row = Edit(path=str(self.entry.path), needed=self.is_pending, changed=self.changed)
        for side in ("before", "after"):
            if side in self.sides:
                row[side] = _public(self.sides[side])
        return row | {"error": self.error} if self.error else row


def steps(agent: str, caller: Caller, launcher: list[str], wishes: Wishes | None) -> list[Step]:
    """Return the steps for one agent or "all". Without wishes, they disconnect."""
    names = [
        name
        for name, config in agents.configs(caller).items()
        if name == agent or (agent == "all" and agents.is_present(name, config))
    ]
    if wishes:
        return [step for name in names for step in _connecting(name, caller, launcher, wishes)]
    shared = _skills_of_others(names, caller)
    return [
        Step(name, part, entry, [])
        for name in names
        for part, entries in parts.of_agent(name, caller)
        if part == parts.SERVER or any(entry.is_mentioned() for entry in entries)
        for entry in entries
        if entry.path not in shared
    ]


def _connecting(agent: str, caller: Caller, launcher: list[str], wishes: Wishes) -> Iterator[Step]:
    has_plugin, tools = claude_plugin.is_enabled(agent, caller), wishes.tools
    if "skill" in wishes.parts and not _is_connected([parts.server(agent, caller)]):
        tools = tools or AGENTS[agent].tools_beside_skill
    for part, entries in parts.of_agent(agent, caller, tools, wishes.replace):
        if part in (parts.SERVER, *wishes.parts):
            by_plugin = has_plugin and part in parts.IN_PLUGIN and not _is_connected(entries)
            by_plugin = by_plugin and not (part == parts.SERVER and wishes.tools)
            yield from (Step(agent, part, entry, launcher, by_plugin) for entry in entries)


def _is_connected(entries: list[Piece]) -> bool:
    with suppress(AgentctxError):
        return any(entry.is_mentioned() and entry.launcher() for entry in entries)
    return False


def _skills_of_others(names: list[str], caller: Caller) -> set[Path]:
    """Return the skills of the agents that stay connected, as agents may share a folder."""
    return {
        skill.path
        for name in agents.configs(caller).keys() - names
        if (skill := parts.skill(name, caller)) and _is_connected([parts.server(name, caller)])
    }


def carry_out(planned: list[Step]) -> None:
    pending = [step for step in planned if step.is_pending]
    removing = _in_undoing_order([step for step in pending if not step.launcher])
    for step in chain(removing, (step for step in pending if step.launcher)):
        try:
            step.entry.connect(step.launcher) if step.launcher else step.entry.disconnect()
            step.changed = True
        except AgentctxError as error:
            step.error = str(error)


def _in_undoing_order(pending: list[Step]) -> Iterator[Step]:
    """Yield the steps last to first.

    Of several entries in one file, only the latest can be undone byte for byte. Which one that is
    shows only once the one before has been undone.
    """
    left = pending[::-1]
    while left:
        step = max(left, key=lambda each: (each.entry.lateness(), bool(each.part)))
        left.remove(step)
        yield step


def by_agent(planned: list[Step]) -> list[AgentEdits]:
    """Return a row for each agent: its server, with a field for any other part."""
    rows: dict[str, AgentEdits] = {}
    for step in planned:
        edit = step.plain()
        server = edit if step.part == parts.SERVER else Edit(path="", needed=False, changed=False)
        row = rows.setdefault(step.agent, {"agent": step.agent, **server, **Extras()})
        if step.by_plugin:
            row["by_plugin"] = list(dict.fromkeys([*row.get("by_plugin", ()), step.part]))
        elif step.part == "guard":
            row.setdefault("guard", []).append(edit)
        elif step.part != parts.SERVER:
            row[cast(_Single, step.part)] = edit
    return list(rows.values())


def _public(entry: object) -> object:
    """Return the entry in a form that may be shown, as its variables may be secret."""
    if not isinstance(entry, dict):
        return entry
    return {key: _public(value) for key, value in entry.items() if key in _SHOWN}

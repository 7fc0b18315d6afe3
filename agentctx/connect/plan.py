"""What `connect` or `disconnect` would change in each agent's files, and making those changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from agentctx.api.connect import AgentEdits, Edit, Extras
from agentctx.connect import agents, guard
from agentctx.connect.entry import Entry
from agentctx.connect.registration import Registration
from agentctx.connect.restore_hook import RestoreHook
from agentctx.connect.status_line import StatusLine
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError

_SHOWN = {"type", "command", "args"} | {each.mcp.within for each in AGENTS.values() if each.mcp}


class Wishes(NamedTuple):
    tools: str | None = None
    parts: tuple[str, ...] = ()  # Of Claude Code's, besides the server.
    replace: bool = False
    guard: bool = False


@dataclass
class Step:
    """A step that fails keeps its error, so that one file which is left alone stops no other."""

    agent: str
    part: str  # "" for the server.
    entry: Entry
    sides: dict[str, Any]  # The entry `before` and `after`, as far as they are known.
    changed: bool = False
    error: str | None = None

    @property
    def name(self) -> str:
        return f"{self.agent} {self.part}".strip()

    @property
    def is_pending(self) -> bool:
        return self.error is None and self.sides["before"] != self.sides["after"]

    def plain(self) -> Edit:
        row = Edit(path=str(self.entry.path), changed=self.changed)
        for side in ("before", "after"):
            if side in self.sides:
                row[side] = _public(self.sides[side])
        return row | {"error": self.error} if self.error else row


class Plan:
    def __init__(
        self, agent: str, caller: Caller, launcher: list[str], wishes: Wishes | None
    ) -> None:
        """Without wishes, it is to disconnect."""
        self.adding = wishes is not None
        self._caller, self._launcher, self._wishes = caller, launcher, wishes or Wishes()
        self._records = agents.records(caller.home)
        self.steps: list[Step] = []
        for name, config in agents.configs(caller).items():
            if name == agent or (agent == "all" and agents.is_present(name, config)):
                self._add(name, "", Registration(config, self._records, self._wishes.tools))
                for part, entry in self._extras().items() if name == "claude" else ():
                    if part in self._wishes.parts or (not self.adding and entry.is_mentioned()):
                        self._add(name, part, entry)
                self._add_guard(name)
        if self.adding and not self.steps:
            raise AgentctxError(
                "No agent was found here. Name one, as in `agentctx connect claude`."
            )

    @property
    def has_claude(self) -> bool:
        return any(step.agent == "claude" for step in self.steps)

    def status_line(self) -> StatusLine:
        settings = agents.claude_files(self._caller).settings
        return StatusLine(settings, self._records, self._wishes.replace)

    def carry_out(self) -> None:
        pending = [step for step in self.steps if step.is_pending]
        for step in pending if self.adding else _in_undoing_order(pending):
            try:
                step.entry.connect(self._launcher) if self.adding else step.entry.disconnect()
                step.changed = True
            except AgentctxError as error:
                step.error = str(error)

    def by_agent(self) -> list[AgentEdits]:
        """Return a row for each agent's server, with a field for any other part."""
        rows: list[AgentEdits] = []
        for step in self.steps:
            if step.part == "guard":
                rows[-1].setdefault("guard", []).append(step.plain())
            elif step.part:
                rows[-1]["hook" if step.part == "hook" else "statusline"] = step.plain()
            else:
                rows.append({"agent": step.agent, **step.plain(), **Extras()})
        return rows

    def _extras(self) -> dict[str, Entry]:
        line = self.status_line()
        return {"hook": RestoreHook(line.path, self._records), "statusline": line}

    def _add_guard(self, agent: str) -> None:
        entries = guard.entries(agent, self._caller)
        if self._wishes.guard or (not self.adding and any(e.is_mentioned() for e in entries)):
            for entry in entries:
                self._add(agent, "guard", entry)

    def _add(self, agent: str, part: str, entry: Entry) -> None:
        self.steps.append(step := Step(agent, part, entry, {}))
        try:
            step.sides["before"] = entry.current()
            step.sides["after"] = entry.wanted(self._launcher) if self.adding else entry.restored()
        except AgentctxError as error:
            step.error = str(error)


def _in_undoing_order(steps: list[Step]) -> Iterator[Step]:
    """Yield the steps last to first, so that a folder is empty when the entry that made it goes.

    Of several entries in one file, only the latest can be undone byte for byte. Which one that is
    shows only once the one before has been undone.
    """
    left = steps[::-1]
    while left:
        step = max(left, key=lambda each: (each.entry.is_last_change(), bool(each.part)))
        left.remove(step)
        yield step


def _public(entry: object) -> object:
    """Return the entry in a form that may be shown, as its variables may be secret."""
    if not isinstance(entry, dict):
        return entry
    return {key: _public(value) for key, value in entry.items() if key in _SHOWN}

"""The parts that agentctx can add to an agent, each with its entries in that agent's files."""

from collections.abc import Iterator
from pathlib import Path

from agentctx.client import claude_plugin
from agentctx.connect import agents, guard
from agentctx.connect.entry import Entry
from agentctx.connect.registration import Registration
from agentctx.connect.restore_hook import RestoreHook
from agentctx.connect.skill import Skill
from agentctx.connect.status_line import StatusLine
from agentctx.core.agents import AGENTS
from agentctx.core.caller import Caller

SERVER = ""
IN_PLUGIN = SERVER, "guard", "skill"

Piece = Entry | Skill


def of_agent(
    agent: str, caller: Caller, tools: str | None = None, replace: bool = False
) -> Iterator[tuple[str, list[Piece]]]:
    """Yield the name and the entries of each part that the agent can have, the server first."""
    yield SERVER, [server(agent, caller, tools)]
    if agent == claude_plugin.AGENT:
        line = status_line(caller, replace)
        yield "hook", [RestoreHook(line.path, agents.records(caller.home))]
        yield "statusline", [line]
    if hooks := guard.entries(agent, caller):
        yield "guard", list(hooks)
    if found := skill(agent, caller):
        yield "skill", [found]


def server(agent: str, caller: Caller, tools: str | None = None) -> Registration:
    return Registration(agents.configs(caller)[agent], agents.records(caller.home), tools)


def status_line(caller: Caller, replace: bool = False) -> StatusLine:
    return StatusLine(agents.claude_files(caller).settings, agents.records(caller.home), replace)


def skill(agent: str, caller: Caller) -> Skill | None:
    folder = AGENTS[agent].skills
    return Skill(Path(caller.place(folder)), agents.records(caller.home)) if folder else None

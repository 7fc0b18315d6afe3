"""What an MCP tool is, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import Struct

from agentctx.api.base import Op, P, R
from agentctx.operations import table
from agentctx.operations.base import Context

LONGEST = 30_000  # Characters in a reply. Agents cut longer ones, or put them in a file.


class Arguments(Struct, forbid_unknown_fields=True):
    pass


@dataclass
class Client:
    """What is remembered about a client, for as long as its connection lasts."""

    schemas: int  # Tokens in the tool list and the instructions that it was given.
    in_daemon: bool = False  # It is served by the daemon, not by its bridge's own server.
    name: str = ""
    task: str = ""


class Call(NamedTuple):
    context: Context
    client: Client
    arguments: Mapping[str, Any]  # As they were sent.
    meta: Mapping[str, Any]

    def run(self, op: Op[P, R], params: P) -> R:
        return table.call_in(self.context, op, params)

    def caller_ids(self) -> dict[str, str]:
        """Return the ids of who is asking: Codex names its thread, and Claude Code the call."""
        ids = {"thread": self.meta.get("threadId"), "call": self.meta.get("claudecode/toolUseId")}
        return {name: id for name, id in ids.items() if isinstance(id, str)}


class Tool(NamedTuple):
    description: str
    arguments: type[Arguments]
    answer: Callable[[Call, Any], str]
    guidance: str = ""
    read_only: bool = True
    core: bool = False
    slow: bool = False  # It may take long, and so must not hold up the others.


def page(text: str, offset: int = 0, rest: str = "Call again with offset={}") -> str:
    """Return as much as fits from `offset` on, ending with how to get the rest."""
    if len(text) - offset <= LONGEST:
        return text[offset:]
    end = offset + LONGEST - 200
    end = text.rfind("\n", offset + LONGEST // 2, end) + 1 or end
    return f"{text[offset:end]}\n[{len(text) - end:,} more characters. {rest.format(end)}.]"

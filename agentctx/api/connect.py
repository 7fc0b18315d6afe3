"""The result of `connect` and `disconnect`. They have no operation, as they need no store."""

from typing import TypedDict

from agentctx.api.base import Reply


class Sides(TypedDict, total=False):
    """An entry in an agent's file, as far as it could be read."""

    before: object  # Whatever JSON can hold.
    after: object
    error: str


class Edit(Sides):
    path: str
    needed: bool  # It differs from what is wanted, or did.
    changed: bool


class Extras(TypedDict, total=False):
    hook: Edit
    statusline: Edit
    guard: list[Edit]  # One for each event.
    skill: Edit
    by_plugin: list[
        str
    ]  # The parts that were not added, as the plugin gives them. "" is the server.


class AgentEdits(Edit, Extras):
    """The edit of an agent's MCP server, with those of its other parts."""

    agent: str


class Connections(Reply):
    agents: list[AgentEdits]

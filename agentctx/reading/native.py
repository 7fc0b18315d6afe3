"""What each agent's own tools would have returned, within their own caps."""

from collections.abc import Iterable

from agentctx.core import agents

REFUSAL = 370  # Characters.
_LIMITS = {key: agent.limits for key, agent in agents.AGENTS.items() if agent.limits}


def agent_of(client: str) -> str:
    """Return the key for an MCP client's name. One with unknown limits is given Claude Code's."""
    agent = agents.of_client(client)
    return agent.key if agent and agent.limits else "claude"


def read(agent: str, lines: Iterable[str], size: int) -> int:
    """Characters, for these lines of a file of `size` bytes."""
    limits, total = _LIMITS[agent], 0
    if size > limits.refused_above:
        return REFUSAL
    for count, line in enumerate(lines, 1):
        total += len(line) + 1 + limits.numbered
        if total >= limits.read or count >= limits.lines:
            break
    return min(total, limits.read)


def printed(agent: str, size: int) -> int:
    limits = _LIMITS[agent]
    return size if size <= limits.shell else limits.spilled

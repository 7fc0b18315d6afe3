"""What each agent's own tools would have returned, within their own caps."""

from collections.abc import Iterable

from agentctx.core import agent_traits, agents

REFUSAL = 370  # Characters.


def read(client: str, lines: Iterable[str], size: int) -> int:
    """Return the characters that the client's reader gives for these lines of `size` bytes."""
    limits, total = _limits(client), 0
    if size > limits.refused_above:
        return REFUSAL
    for count, line in enumerate(lines, 1):
        total += len(line) + 1 + limits.numbered
        if total >= limits.read or count >= limits.lines:
            break
    return min(total, limits.read)


def printed(client: str, size: int) -> int:
    """Return how many of the `size` characters that a command prints reach the model."""
    limits = _limits(client)
    return size if size <= limits.shell else limits.spilled


def _limits(client: str) -> agent_traits.OutputLimits:
    """Return an MCP client's limits. A client with unknown limits is given Claude Code's."""
    agent = agents.of_client(client)
    limits = (agent and agent.limits) or agents.AGENTS["claude"].limits
    assert limits
    return limits

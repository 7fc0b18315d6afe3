"""Expected failures. Each message names the cause and the remedy."""


class AgentctxError(Exception):
    exit_code = 1


class UsageError(AgentctxError):
    """The command was asked for something that makes no sense."""

    exit_code = 2

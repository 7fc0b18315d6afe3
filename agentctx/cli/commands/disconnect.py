"""`agentctx disconnect`"""

from agentctx.cli import options
from agentctx.cli.commands.connect import Which, change


def disconnect(
    agent: Which,
    yes: options.Yes = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
) -> None:
    """Undo `connect`: byte for byte, if nothing else has changed the file."""
    change(agent, None, yes, dry_run, as_json)

"""`agentctx sync`"""

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.output import show
from agentctx.cli.views import context


def sync(
    repo: options.Checkout = None, as_json: options.Json = False, yes: options.NoQuestions = False
) -> None:
    """Bring ARCHITECTURE.md and SYMBOLS.md up to the last commit."""
    result = dispatch("sync", repo=repo)
    show(result, as_json, context.synced)
    context.conclude(result)

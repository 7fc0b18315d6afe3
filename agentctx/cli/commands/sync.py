"""`agentctx sync`"""

from agentctx.api.context import SYNC, InRepo
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.output import conclude, present
from agentctx.views import context as views


def sync(
    repo: options.Checkout = None, as_json: options.Json = False, yes: options.NoQuestions = False
) -> None:
    """Bring ARCHITECTURE.md and SYMBOLS.md up to the last commit."""
    result = perform(SYNC, InRepo(repo))
    present(result, as_json, views.synced)
    conclude(result["warnings"], result["errors"])

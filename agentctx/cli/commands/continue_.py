"""`agentctx continue`"""

from agentctx.api.context import InRepo
from agentctx.api.tasks import PROLONG
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.output import present
from agentctx.views import tasks as views


def continue_(repo: options.Checkout = None, as_json: options.Json = False) -> None:
    """Keep the current task through the next commits."""
    present(perform(PROLONG, InRepo(repo)), as_json, views.prolonged)

"""`agentctx savings`"""

from agentctx.api.savings import SAVINGS
from agentctx.api.scope import ScopeParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.output import present
from agentctx.views import savings as views


def savings(
    days: options.Days = 30,
    everywhere: options.All = False,
    repo: options.Repo = None,
    as_json: options.Json = False,
) -> None:
    """What the smart readers saved or lost, checked against the transcripts."""
    asked = ScopeParams(days, everywhere=everywhere, repo=repo)
    present(perform(SAVINGS, asked, screen=not as_json), as_json, views.savings)

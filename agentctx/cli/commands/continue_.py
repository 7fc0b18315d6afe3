"""`agentctx continue`"""

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.output import Result, show
from agentctx.core.formats import plural, shorten
from agentctx.core.text import safe


def continue_(repo: options.Checkout = None, as_json: options.Json = False) -> None:
    """Keep the current task through the next commits."""
    show(dispatch("prolong", repo=repo), as_json, _view)


def _view(result: Result) -> None:
    minutes, seconds = divmod(result["grace_seconds"], 60)
    span = plural(result["grace_seconds"], "second") if seconds else plural(minutes, "minute")
    print(safe(f"For {span}, no commit ends the task: {shorten(result['task'], 100)}"))

"""`agentctx benchmark`"""

from typing import Annotated

from agentctx.api.context import BENCHMARK, BenchmarkParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.views import context as views


def benchmark(
    requests: Annotated[int, Option(min=1, metavar="N", help="Requests in a session.")] = 30,
    model: Annotated[str | None, Option(metavar="NAME", help="Use this model's prices.")] = None,
    repo: options.Checkout = None,
    as_json: options.Json = False,
) -> None:
    """Estimate what it costs to carry this repository's context through a session."""
    result = perform(BENCHMARK, BenchmarkParams(requests, model, repo), screen=not as_json)
    present(result, as_json, views.benchmark)

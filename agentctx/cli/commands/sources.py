"""`agentctx sources`"""

from agentctx.api.sources import SOURCES, SourcesParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.output import present
from agentctx.views import sources as views


def sources(reingest: options.Reingest = False, as_json: options.Json = False) -> None:
    """Where transcripts are read from, and what had to be skipped."""
    present(perform(SOURCES, SourcesParams(reingest), screen=not as_json), as_json, views.sources)

"""`agentctx sources`"""

from typing import Annotated

from agentctx.api.sources import CHECK_SOURCES, SAMPLE, SOURCES, SampleParams, SourcesParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.core.errors import UsageError
from agentctx.views import sources as views


def sources(
    check: Annotated[
        bool, Option("--check", help="Compare our count with the agents' own totals.")
    ] = False,
    sample: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Copy a transcript with its counts, but none of its text, for a bug report. "
            "A folder or a session's id works too.",
        ),
    ] = None,
    out: Annotated[
        str | None,
        Option(
            "--out",
            "-o",
            metavar="PATH",
            help="A new folder or .zip for the sample and its session's other files. "
            "By default the one file is printed.",
        ),
    ] = None,
    reingest: options.Reingest = False,
    as_json: options.Json = False,
) -> None:
    """Where transcripts are read from, and what had to be skipped."""
    if sample is not None and check:
        raise UsageError("Give either --check or --sample.")
    if sample is None and out is not None:
        raise UsageError("--out is for a sample. Add --sample FILE.")
    if sample is not None:
        made = perform(SAMPLE, SampleParams(sample, out))
        if out or as_json:
            present(made, as_json, views.sample)
        else:
            print(made["text"], end="")
    elif check:
        checked = perform(CHECK_SOURCES, SourcesParams(reingest), screen=not as_json)
        present(checked, as_json, views.check)
        if not checked["ok"]:
            raise SystemExit(1)
    else:
        listed = perform(SOURCES, SourcesParams(reingest), screen=not as_json)
        present(listed, as_json, views.sources)

"""`agentctx export`"""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Literal

from agentctx.api.export import EXPORT, ExportParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.core import caller
from agentctx.core.errors import UsageError
from agentctx.views.export import exported

STDOUT = (None, "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def export(
    format: Annotated[
        Literal["csv", "jsonl", "parquet"] | None,
        Option(help="By default it follows from the file's suffix, or is csv."),
    ] = None,
    out: Annotated[
        str | None,
        Option("--out", "-o", metavar="FILE", help="Where to write; by default standard output."),
    ] = None,
    since: options.Since = None,
    until: options.Until = None,
    agent: options.Agent = None,
    repo: options.Repo = None,
    reingest: options.Reingest = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """Write one row for each request, as CSV, JSON Lines or Parquet."""
    # The demo runs in another folder than the caller's.
    file = None if out in STDOUT else caller.current().absolute(str(out))
    if as_json and not file:
        raise UsageError("--json prints a summary, so add --out FILE. For rows, --format jsonl.")
    from pathlib import Path

    from agentctx.cli import documents

    if not file:
        documents.hide_standard_output()
    asked = ExportParams(file, format, since, until, agent, repo, reingest)
    result = perform(EXPORT, asked, demo=demo)
    with redirect_stdout(sys.stdout if file else sys.stderr):
        present(result, as_json, exported)
    if file:
        documents.say_if_ignored(Path(file))

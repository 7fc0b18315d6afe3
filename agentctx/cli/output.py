"""Prints a result: as JSON, or through a view. Notes about the input go to standard error.

The views are imported where they are used, since JSON from the daemon needs none of them.
"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, cast

from agentctx.api.base import ACKNOWLEDGE_SKIPS, Ingested, R, SkipIds
from agentctx.cli.dispatch import perform
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text import safe

if TYPE_CHECKING:
    from agentctx.views.blocks import Block, View


def present(result: R, as_json: bool, view: "View[R]") -> None:
    """Print the result as JSON or through its view, and then what there is to warn of."""
    reply = cast(Ingested, result)  # All of its keys are optional.
    report = reply.get("ingest")
    looked_in = report.get("looked_in") if report else None
    if as_json:
        print(json.dumps(result, indent=2 if sys.stdout.isatty() else None))
    elif looked_in is None:
        from agentctx.views.scope import DEMO

        if result.get("demo"):
            print(DEMO, end="\n\n")
        print_blocks(view(result))
    conclude(reply.get("notices", ()))
    if looked_in is not None:
        from agentctx.views.scope import no_transcripts

        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            print_blocks(no_transcripts(looked_in, "audit"))
    if report and (unseen := report["skipped"]["unseen"])["ids"]:
        from agentctx.views.sources import reasons

        sys.stdout.flush()
        warn(
            f"Totals may be short. Skipped: {reasons(unseen['reasons'])}. This is said once; "
            "`agentctx sources` keeps the detail."
        )
        perform(ACKNOWLEDGE_SKIPS, SkipIds(unseen["ids"]))


def print_blocks(blocks: Iterable["Block"]) -> None:
    """Print the blocks. Lines and quoted text need no layout, so rich is not loaded for them."""
    from agentctx.views.blocks import Line, Verbatim
    from agentctx.views.render import text

    blocks = list(blocks)
    if not all(isinstance(block, Line | Verbatim) for block in blocks):
        from agentctx.views.render import terminal

        terminal.show(blocks)
    elif blocks:
        print(text.render(blocks), flush=True)


def conclude(warnings: Iterable[str] = (), errors: Sequence[str] = ()) -> None:
    """Print the warnings, and then fail if there are errors."""
    for warning in warnings:
        warn(warning)
    if errors:
        raise AgentctxError("\n".join(errors))


def warn(message: str) -> None:
    print(safe(message), file=sys.stderr)


def warn_blocks(blocks: Iterable["Block"]) -> None:
    """Print the blocks as plain text on standard error, as before a question."""
    from agentctx.views.render import text

    if said := text.render(blocks):
        sys.stdout.flush()
        print(said, file=sys.stderr)


def open_in_browser(path: os.PathLike[str] | str) -> None:
    import webbrowser
    from pathlib import Path

    if not webbrowser.open(Path(path).expanduser().absolute().as_uri()):
        warn(f"No browser could be started. Open {os.fspath(path)} in one.")


def confirm(question: str, yes: bool) -> None:
    """Go on only with consent. Nothing prompts without a terminal."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise UsageError("Nothing was changed. Add --yes to agree without a terminal.")
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise AgentctxError("Nothing was changed.")

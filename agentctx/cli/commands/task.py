"""`agentctx task`"""

import sys
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, show, warn
from agentctx.core.agents import INSTRUCTIONS
from agentctx.core.errors import UsageError
from agentctx.core.formats import shorten
from agentctx.core.text import safe, safe_lines


def task(
    text: Annotated[
        str | None,
        Argument(
            metavar="[TEXT]",
            help="The task; - reads it from standard input. None shows the current one.",
        ),
    ] = None,
    target: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"Also write it for {', '.join(INSTRUCTIONS)}, or all.",
        ),
    ] = None,
    history: Annotated[bool, Option("--history", help="List the latest tasks.")] = False,
    repo: options.Checkout = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Write nothing.")] = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Find the files, definitions, decisions and gotchas for a task. It needs no model."""
    if history:
        return show(dispatch("task_history", repo=repo), as_json, _history)
    if text is None:
        if target:
            raise UsageError('--target needs a task, as in `agentctx task "..." --target codex`.')
        return show(dispatch("saved_task", repo=repo), as_json, _current)
    if text == "-":
        from agentctx.core.text_files import text_of

        text = text_of(sys.stdin.buffer.read())
    result = dispatch("task", text=text, repo=repo, target=target, dry_run=dry_run)
    return show(result, as_json, _view)


def _view(result: Result) -> None:
    print(safe_lines(result["brief"]), flush=True)
    size = f"About {result['estimated_tokens']:,} of {result['budget']:,} tokens."
    warn(f"{size} Wrote {', '.join(result['written']) or 'nothing'}.")


def _current(result: Result) -> None:
    print(safe_lines(result["text"]).rstrip() or 'No task is set. Set one: agentctx task "..."')


def _history(result: Result) -> None:
    lines = (safe(f"{each['ts'][:16]}  {shorten(each['task'], 100)}") for each in result["tasks"])
    print("\n".join(lines) or "No task has been set here.")

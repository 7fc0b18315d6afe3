"""`agentctx task`"""

import sys
from typing import Annotated

from agentctx.api import tasks as api
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import present, warn
from agentctx.core.agents import INSTRUCTIONS
from agentctx.core.errors import UsageError
from agentctx.views import tasks as views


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
        present(perform(api.TASK_HISTORY, api.HistoryParams(repo=repo)), as_json, views.history)
    elif text is None and target:
        raise UsageError('--target needs a task, as in `agentctx task "..." --target codex`.')
    elif text is None:
        present(perform(api.SAVED_TASK, api.SavedTaskParams(repo=repo)), as_json, views.saved_task)
    else:
        if text == "-":
            from agentctx.core.text_files import text_of

            text = text_of(sys.stdin.buffer.read())
        result = perform(api.TASK, api.TaskParams(text, repo, target, dry_run))
        present(result, as_json, views.brief)
        if not as_json:
            warn(views.brief_size(result))

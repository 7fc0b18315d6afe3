"""The git hooks that keep .ai-context/ fresh, and those that agents call."""

import json
import sys
from contextlib import suppress
from typing import Annotated

from agentctx.api.context import (
    HOOK_INSTALL,
    HOOK_UNINSTALL,
    REFRESH,
    InRepo,
    RefreshParams,
    SetupParams,
)
from agentctx.api.handoff import RESTORATION, RestorationParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import conclude, present
from agentctx.views import context as views


def install(
    repo: options.Checkout = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Add the git hooks. Those that you have keep working."""
    result = perform(HOOK_INSTALL, SetupParams(repo, dry_run))
    present(result, as_json, lambda done: views.hook_changes(done, planned=dry_run))
    conclude(views.hook_notes(result) + result["warnings"])


def uninstall(
    repo: options.Checkout = None, as_json: options.Json = False, yes: options.NoQuestions = False
) -> None:
    """Remove the git hooks, and put back exactly what was there."""
    result = perform(HOOK_UNINSTALL, InRepo(repo))
    present(result, as_json, views.hook_changes)
    conclude(views.hook_notes(result) + result["warnings"])


def run(event: Annotated[str, Option(metavar="HOOK", help="Which hook.")] = "post-commit") -> None:
    """What the git hooks call, in the background."""
    conclude(errors=perform(REFRESH, RefreshParams(event=event)).get("errors", ()))


def restore() -> None:
    """What Claude Code calls after a compaction, once you have run `connect claude --hooks`."""
    with suppress(Exception):  # No fault of ours may disturb the user's session.
        event = {} if sys.stdin.isatty() else json.load(sys.stdin.buffer)
        if event.get("source") != "compact" or not (transcript := event.get("transcript_path")):
            return
        if text := perform(RESTORATION, RestorationParams(transcript))["text"]:
            output = {"hookEventName": "SessionStart", "additionalContext": text}
            print(json.dumps({"hookSpecificOutput": output}))


def guard(
    words: Annotated[
        list[str], Argument(metavar="AGENT SETTINGS [PROCESS]", help="As `connect` writes them.")
    ],
) -> None:
    """What an agent calls around each prompt, once you have run `connect AGENT --guard`."""
    from agentctx.cli import guard

    guard.run(words)


VERBS = [install, uninstall, run, restore, guard]

"""The git hooks that keep .ai-context/ fresh, and Claude Code's after a compaction."""

import json
import sys
from contextlib import suppress
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.cli.views import context


def install(
    repo: options.Checkout = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Add the git hooks. Those that you have keep working."""
    result = dispatch("hook_install", here=True, repo=repo, dry_run=dry_run)
    show(result, as_json, lambda done: _view(done, dry_run))
    context.conclude(result)


def uninstall(
    repo: options.Checkout = None, as_json: options.Json = False, yes: options.NoQuestions = False
) -> None:
    """Remove the git hooks, and put back exactly what was there."""
    result = dispatch("hook_uninstall", here=True, repo=repo)
    show(result, as_json, _view)
    context.conclude(result)


def run(event: Annotated[str, Option(metavar="HOOK", help="Which hook.")] = "post-commit") -> None:
    """What the git hooks call, in the background."""
    context.conclude(dispatch("refresh", event=event))


def restore() -> None:
    """What Claude Code calls after a compaction, once you have run `connect claude --hooks`."""
    with suppress(Exception):  # No fault of ours may disturb the user's session.
        event = {} if sys.stdin.isatty() else json.load(sys.stdin.buffer)
        if event.get("source") != "compact" or not (transcript := event.get("transcript_path")):
            return
        if text := dispatch("restoration", here=True, transcript=transcript)["text"]:
            output = {"hookEventName": "SessionStart", "additionalContext": text}
            print(json.dumps({"hookSpecificOutput": output}))


def _view(result: Result, planned: bool = False) -> None:
    print("Git hooks:" if result["hooks"] else "No hook of ours is installed here.")
    context.hooks(result, planned)


VERBS = [install, uninstall, run, restore]

"""`agentctx forget`"""

from collections.abc import Iterator
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, confirm, show, warn
from agentctx.core.formats import plural
from agentctx.core.text import safe


def forget(
    project: Annotated[str | None, Option(metavar="PATH", help="This repository.")] = None,
    session: Annotated[str | None, Option(metavar="ID", help="This session, by prefix.")] = None,
    since: options.Since = None,
    until: options.Until = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    """Remove history from all that agentctx keeps. The agents' own files are not touched."""
    what: Result = {"project": project, "session": session, "since": since, "until": until}
    what["here"] = True  # It loads SQLModel, which would stay in the daemon's memory.
    if not (yes or dry_run):
        for line in _lines(dispatch("forget", dry_run=True, **what)):
            warn(line)
        confirm("This cannot be undone. Forget it?", yes)
    result = dispatch("forget", dry_run=dry_run, **what)
    show(result, as_json, lambda done: print(*map(safe, _lines(done)), sep="\n"))


def _lines(result: Result) -> Iterator[str]:
    verb = "Forgot" if result["forgotten"] else "This would forget"
    what = f"{plural(result['requests'], 'request')} in {plural(result['sessions'], 'session')}"
    yield f"{verb} {what}" + (f" of {result['project']}." if result["project"] else ".")
    removed = "Removed" if result["forgotten"] else "To remove"
    for each in result["files"]:
        yield f"  {removed}, {each['kind']}: {each['path']}"
    if any(each["kind"] == "record of a fix" for each in result["files"]):
        yield "A fix stays applied, and without its record `agentctx fix undo` cannot take it back."

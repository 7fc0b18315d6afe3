"""`agentctx digest`"""

from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.core import digest_phrases as wording
from agentctx.core import fix_phrases, phrases
from agentctx.core.errors import AgentctxError
from agentctx.core.text import safe

RECENT = 3


def digest(
    days: options.Days = 7,
    past: Annotated[bool, Option("--list", help="Only list the saved digests.")] = False,
    send: Annotated[bool, Option("--send", help="Also save it and notify you, now.")] = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """The week in twenty seconds, across all projects."""
    result = dispatch("digest", demo=demo, days=days, send=send and not demo)
    if wording.context_problems(result):  # Worth showing even where there are no transcripts.
        result["ingest"].pop("looked_in", None)
    show(result, as_json, (lambda made: _list(made["past"])) if past else _view)
    if errors := [error for error in result.get("deliveries", {}).values() if error]:
        raise AgentctxError("\n".join(["The digest was saved, but not delivered.", *errors]))


def _view(result: Result) -> None:
    from agentctx.cli.views import fixes
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    screen.say(wording.title(result), "bold")
    fixes.follow_ups(screen, result["follow_ups"])
    if offer := result["next_fix"]:
        screen.heading(fix_phrases.next_best(offer))
        screen.say(offer["evidence"])
        print(f"  {safe(fix_phrases.command('apply', offer, anywhere=True))}")
    if offer or result["follow_ups"]:
        screen.say()
    screen.say(wording.trend(result))
    if result["projects"]:
        screen.say()
        screen.table(wording.PROJECT_COLUMNS, wording.project_rows(result))
    for finding in result["findings"][:1]:
        screen.heading(wording.best_fix(finding))
        screen.say(finding["evidence"])
        screen.say(finding["fix"], lead="Fix: ")
    if problems := wording.context_problems(result):
        screen.heading(wording.CONTEXTS)
        for problem in problems:
            screen.say(problem, lead="- ")
    screen.say()
    for note in phrases.audit_caveats(result):
        screen.note(note)
    if result["past"]:
        _list(result["past"][:RECENT])
    if more := result["past"][RECENT:]:
        screen.note(f"... and {len(more)} more, which --list shows.")


def _list(saved: list[Result]) -> None:
    print("Saved digests, each also as .html:" if saved else "No digest has been saved yet.")
    for each in saved:
        print(f"  {safe(each['markdown'])}")

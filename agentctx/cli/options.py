"""Options that several verbs share."""

from typing import Annotated

from agentctx.cli.fast_parser import Option
from agentctx.core import agents
from agentctx.core.errors import UsageError
from agentctx.core.formats import either

STDOUT = "-"  # In place of a file.

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
Demo = Annotated[
    bool, Option("--demo", help="Use generated sessions. Your own store is not touched.")
]
Reingest = Annotated[
    bool,
    Option("--reingest", help="Read every transcript again. History without a transcript stays."),
]
Since = Annotated[str | None, Option(metavar="DATE", help="The first day, as YYYY-MM-DD.")]
Until = Annotated[str | None, Option(metavar="DATE", help="The last day, as YYYY-MM-DD.")]
Agent = Annotated[agents.Key | None, Option(metavar="NAME", help=f"Only {either(agents.AGENTS)}.")]
Repo = Annotated[
    str | None, Option(metavar="PATH", help="Only this repository, with its worktrees.")
]
Team = Annotated[bool, Option("--team", help="Every machine that has run `team push`.")]
All = Annotated[bool, Option("--all", help="All projects, not only this repository.")]
Days = Annotated[int, Option(min=0, metavar="N", help="How far back to look; 0 is all time.")]
DryRun = Annotated[bool, Option("--dry-run", help="Only say what would be done.")]
# Accepted by commands that never ask, so that scripts can pass it to all alike.
NoQuestions = Annotated[bool, Option("--yes", "-y", hidden=True)]
Checkout = Annotated[
    str | None, Option(metavar="PATH", help="The repository; by default the current one.")
]
About = Annotated[
    str,
    Option(
        "--about",
        "--file",
        metavar="A,B",
        help="The files, folders, patterns or symbols that it applies to; * is everything.",
    ),
]


def is_page(file: str) -> bool:
    return file.lower().endswith((".html", ".htm"))


def refuse_beside_team(**given: object) -> None:
    for name, value in given.items():
        if value:
            raise UsageError(f"--{name} is about this machine alone. Leave it or --team out.")

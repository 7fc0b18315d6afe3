"""`agentctx usage`"""

from typing import Annotated, Literal, get_args

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.core.formats import count, spend
from agentctx.core.phrases import caveats, team_coverage

Grouping = Literal[
    "day",
    "week",
    "month",
    "agent",
    "model",
    "project",
    "branch",
    "session",
    "block",
    "user",
    "host",
]


def usage(
    by: Annotated[
        Grouping, Option(metavar="WHAT", help=f"One of: {', '.join(get_args(Grouping))}.")
    ] = "day",
    since: options.Since = None,
    until: options.Until = None,
    agent: options.Agent = None,
    repo: options.Repo = None,
    team: options.Team = False,
    reingest: options.Reingest = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """Tokens and their cost, across all projects."""
    scope: Result = {"since": since, "until": until, "agent": agent, "repo": repo}
    if team:
        options.refuse_beside_team(demo=demo, reingest=reingest)
        result = dispatch("team_usage", here=True, by=by, **scope)
    else:
        result = dispatch("usage", demo=demo, screen=not as_json, by=by, reingest=reingest, **scope)
    show(result, as_json, _view)


def _view(result: Result) -> None:
    from agentctx.cli.views import blocks
    from agentctx.cli.views.screen import Screen

    screen = Screen()
    if result.get("rate_limits"):
        blocks.limits(screen, result["rate_limits"])
    if result["rows"] and result["by"] == "block":
        blocks.windows(screen, result)
    elif result["rows"]:
        first = "Week of" if result["by"] == "week" else result["by"].capitalize()
        screen.table(
            [first, "Requests", "Input", "Cache rd", "Cache wr", "Output", "Cost"],
            [_cells(row["key"], row) for row in result["rows"]],
            _cells("Total", result["totals"]) if result["totals"]["requests"] else (),
        )
        screen.say()
    else:
        screen.say("No requests are recorded for this selection.")
    for note in caveats(result, result["unmeasured_sessions"]):
        screen.note(note)
    if "team" in result:
        screen.note(team_coverage(result["team"]))


def _cells(key: str, totals: Result) -> list[str]:
    if not totals["requests"]:
        return [key, "-", "-", "-", "-", "-", "not recorded"]
    tokens = (count(totals[name]) for name in ("input", "cache_read", "cache_write", "output"))
    return [key, f"{totals['requests']:,}", *tokens, spend(totals)]

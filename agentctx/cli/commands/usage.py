"""`agentctx usage`"""

from typing import Annotated, Literal, get_args

from agentctx.api.usage import TEAM_USAGE, USAGE, UsageParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.views import usage as views

Grouping = Literal[
    "day",
    "week",
    "month",
    "agent",
    "model",
    "project",
    "branch",
    "session",
    "commit",
    "pr",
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
    if team:
        options.refuse_beside_team(demo=demo, reingest=reingest)
    asked = UsageParams(by, since, until, agent, repo, reingest)
    result = perform(TEAM_USAGE if team else USAGE, asked, demo=demo, screen=not as_json)
    present(result, as_json, views.usage)

"""`agentctx usage`"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from agentctx.api.usage import TEAM_USAGE, USAGE, Usage, UsageParams
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import present
from agentctx.core.errors import UsageError

if TYPE_CHECKING:
    from agentctx.views.blocks import Block

Grouping = Literal[
    "day",
    "week",
    "month",
    "agent",
    "model",
    "project",
    "branch",
    "session",
    "prompt",
    "skill",
    "subagent",
    "tool",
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
    session: Annotated[str | None, Option(metavar="ID", help="One session, by prefix.")] = None,
    words: Annotated[
        bool, Option("--words", help="With --by prompt: read each one's words from its transcript.")
    ] = False,
    team: options.Team = False,
    reingest: options.Reingest = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """Tokens and their cost, across all projects."""
    if team:
        options.refuse_beside_team(demo=demo, reingest=reingest, session=session)
    if words and by != "prompt":
        raise UsageError("--words shows the words of prompts. Add --by prompt.")
    asked = UsageParams(by, since, until, agent, repo, reingest, session)
    result = perform(TEAM_USAGE if team else USAGE, asked, demo=demo, screen=not as_json)
    if words:
        from agentctx.api.units import WORDS
        from agentctx.views import units

        rows = result["rows"] if as_json else units.listed(result)
        units.add_words(rows, lambda wanted: perform(WORDS, wanted, demo=demo))
    present(result, as_json, _view)


def _view(result: Usage) -> Iterable["Block"]:
    from agentctx.views import usage  # Scripts poll this command, and JSON needs no view.

    return usage.usage(result)

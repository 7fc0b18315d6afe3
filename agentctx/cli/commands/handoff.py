"""`agentctx handoff`"""

import sys
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, show, warn
from agentctx.core.formats import count, money, plural


def handoff(
    session: Annotated[
        str,
        Argument(metavar="SESSION", help="An id or its prefix, a transcript, or last."),
    ] = "last",
    budget: Annotated[
        int, Option(metavar="TOKENS", min=300, help="The most that the brief may take.")
    ] = 4000,
    as_json: options.Json = False,
) -> None:
    """Print a brief from which a fresh session, or another agent, can carry on."""
    # Here, so that a whole transcript does not stay in the daemon's memory.
    result = dispatch("handoff", here=True, session=session, budget=budget)
    from agentctx.cli import documents

    documents.hide_standard_output()
    show(result, as_json, _view)


def _view(result: Result) -> None:
    print(result["text"], end="", flush=True)
    if sys.stdout.isatty():
        warn("")
    messages = result["messages"]
    if missing := messages["left_out"] + messages["shortened"]:
        total = plural(messages["total"], "message")
        warn(f"Left out or shortened: {missing:,} of your {total}. A larger --budget keeps more.")
    for line in _comparison(result["cost"], count(result["tokens"])):
        warn(line)


def _comparison(cost: Result | None, brief: str) -> list[str]:
    if cost is None:
        return [
            f"The brief is about {brief} tokens. What resuming would cost is unknown: "
            "agentctx has no measured usage for this session."
        ]
    resume, fresh, startup = cost["resume"], cost["fresh"], cost["startup_tokens"]
    parts = f"{count(startup)} of start-up" if startup else "a start-up that a fork does not show"
    lines = [
        f"Resuming cold:  {_price(resume)} ({count(resume['tokens'])} tokens, start-up included)",
        f"From the brief: {_price(fresh)} (about {brief} tokens, and {parts})",
    ]
    if resume["cost_usd"] is None:
        return [*lines, f"{cost['model']} has no known price. Add one under [prices] in settings."]
    lines.append(
        f"Each is the first request, written to the cache at the price of {cost['model']}. "
        "Files that the fresh session reads again are extra."
    )
    if cost["compacted_since"]:
        lines.append("The session was compacted after that measurement, so resuming costs less.")
    elif cost["warm"]:
        lines.append("The session's cache is probably still warm, so resuming now costs less.")
    elif fresh["tokens"] and fresh["tokens"] >= resume["tokens"]:
        lines.append("This session is so short that the brief saves nothing.")
    return lines


def _price(side: Result) -> str:
    return "unknown" if side["cost_usd"] is None else money(side["cost_usd"])

"""`agentctx audit`"""

from importlib import import_module
from typing import Annotated, Literal

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import Result, show
from agentctx.core.errors import UsageError
from agentctx.core.text import safe

Layer = Literal[
    "orientation", "repeated", "redundant", "carried", "retries", "churn", "cache", "startup"
]
STDOUT = "-"


def complete(args: list[str]) -> list[str]:
    """typer has no options whose value may be left out, as that of --report may."""
    filled = []
    for arg, following in zip(args, [*args[1:], "--"], strict=False):
        bare = arg == "--report" and following.startswith("-") and following != STDOUT
        filled += [arg, STDOUT] if bare else [arg]
    return filled


def audit(
    days: options.Days = 30,
    since: options.Since = None,
    until: options.Until = None,
    everywhere: options.All = False,
    repo: options.Repo = None,
    agent: options.Agent = None,
    session: Annotated[
        str | None,
        Option(metavar="ID", help="One session, request by request: a prefix or 'last'."),
    ] = None,
    layer: Annotated[
        Layer | None,
        Option(
            metavar="NAME",
            help="List one class of waste: orientation, repeated, redundant, carried, retries, "
            "churn, cache or startup.",
        ),
    ] = None,
    compare: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Two checkouts, two branches or two periods (FROM..TO)."),
    ] = None,
    report: Annotated[
        str | None, Option(metavar="[FILE]", help="Write Markdown, or HTML if FILE ends in .html.")
    ] = None,
    redact: Annotated[bool, Option("--redact", help="Hide paths, commands and names.")] = False,
    team: options.Team = False,
    reingest: options.Reingest = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """What you spent, on what, and what to change."""
    params: Result = {"days": days, "since": since, "until": until, "everywhere": everywhere}
    params |= {"repo": repo, "agent": agent, "reingest": reingest, "redact": redact, "demo": demo}
    if sum(view is not None for view in (session, layer, compare, report)) > 1:
        raise UsageError("Give only one of --session, --layer, --compare and --report.")
    if team:
        options.refuse_beside_team(session=session, layer=layer, compare=compare, report=report)
        options.refuse_beside_team(demo=demo, reingest=reingest)
    if report is not None:
        _report(report, params, as_json)
        return
    op = "audit"
    if session is not None:
        op, params["id"] = "session", session
    elif layer:
        op, params["name"] = "layer", layer
    elif compare:
        op, (params["a"], params["b"]) = "compare", compare
    show(
        dispatch("team_audit" if team else op, here=team, screen=not as_json, **params),
        as_json,
        lambda r: import_module(f"agentctx.cli.views.{op}").view(r),
    )


def _report(file: str, params: Result, as_json: bool) -> None:
    form = "html" if file.lower().endswith((".html", ".htm")) else "markdown"
    result = dispatch("report", form=form, demo_label=params["demo"], **params)
    from agentctx.cli import documents

    private = not (params["redact"] or params["demo"])
    if file == STDOUT:
        if private:
            documents.hide_standard_output()
        show(result | {"demo": params["demo"] and as_json}, as_json, _print)
        return
    documents.save(file, result.pop("document"), private)
    show(result | {"file": file}, as_json, lambda _: print(f"Wrote {safe(file)}"))


def _print(result: Result) -> None:
    print(result["document"], end="")

"""`agentctx audit`"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, cast

from agentctx.api.audit import AUDIT, TEAM_AUDIT, FirstAudit
from agentctx.api.layer import LAYER, LayerName, LayerParams
from agentctx.api.scope import ScopeParams
from agentctx.cli import first_audit, options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import open_in_browser, present, warn
from agentctx.core.errors import UsageError

if TYPE_CHECKING:
    from agentctx.api.commits import Kind
    from agentctx.views.blocks import Block


def complete(args: list[str]) -> list[str]:
    """Return the arguments with a value for a bare --report, as typer cannot leave one out."""
    filled = []
    for arg, following in zip(args, [*args[1:], "--"], strict=False):
        bare = arg == "--report" and following.startswith("-") and following != options.STDOUT
        filled += [arg, options.STDOUT] if bare else [arg]
    return filled


def audit(
    days: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="How far back to look; 0 is all time. Default: 30, or else the latest history.",
        ),
    ] = None,
    since: options.Since = None,
    until: options.Until = None,
    everywhere: options.All = False,
    repo: options.Repo = None,
    agent: options.Agent = None,
    session: Annotated[
        str | None,
        Option(metavar="ID", help="One session, request by request: a prefix or 'last'."),
    ] = None,
    commit: Annotated[
        str | None, Option(metavar="REV", help="One commit, or a range such as main..HEAD.")
    ] = None,
    pr: Annotated[str | None, Option(metavar="N", help="One pull request.")] = None,
    branch: Annotated[str | None, Option(metavar="NAME", help="One branch.")] = None,
    layer: Annotated[
        LayerName | None,
        Option(
            metavar="NAME",
            help="List one class of waste: orientation, repeated, redundant, carried, retries, "
            "churn, cache, startup or instructions.",
        ),
    ] = None,
    compare: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Two checkouts, two branches or two periods (FROM..TO)."),
    ] = None,
    report: Annotated[
        str | None,
        Option(
            metavar="[FILE]", help="Write Markdown, or a page to explore if FILE ends in .html."
        ),
    ] = None,
    open_report: Annotated[
        bool, Option("--open", help="Open the HTML report in a browser. It needs no --report.")
    ] = False,
    redact: Annotated[bool, Option("--redact", help="Hide paths, commands and names.")] = False,
    team: options.Team = False,
    reingest: options.Reingest = False,
    demo: options.Demo = False,
    as_json: options.Json = False,
) -> None:
    """What you spent, on what, and what to change."""
    if is_own_page := open_report and report is None:
        from agentctx.core.folders import make_private, user_folders

        make_private(user_folders().cache)
        report = str(user_folders().report)
    if open_report and report and not options.is_page(report):
        raise UsageError("--open shows a page. Leave --report out, or give it a FILE.html.")
    if sum(view is not None for view in (session, layer, compare, report)) > 1:
        raise UsageError("Give only one of --session, --layer, --compare and --report or --open.")
    kinds: dict[Kind, str | None] = {"commit": commit, "pr": pr, "branch": branch}
    work = {kind: name for kind, name in kinds.items() if name is not None}
    if work and len(work) + sum(view is not None for view in (session, layer, compare)) > 1:
        raise UsageError(
            "Give only one of --commit, --pr, --branch, --session, --layer and --compare."
        )
    if work and everywhere:
        raise UsageError(f"--{min(work)} is about one repository. Leave --all out, or give --repo.")
    if team:
        options.refuse_beside_team(**dict.fromkeys(work, True))
        options.refuse_beside_team(session=session, layer=layer, compare=compare, report=report)
        options.refuse_beside_team(demo=demo, reingest=reingest)
    scope = ScopeParams(
        30 if days is None else days, since, until, everywhere, repo, agent, reingest, redact
    )
    screen, may_move = not as_json, (days, since, until) == (None, None, None) and not demo
    if work:
        from agentctx.api.commits import WorkParams
        from agentctx.cli import work_audit

        work_audit.show(WorkParams(*work.popitem(), scope), report, demo, as_json)
    elif report is not None:
        from agentctx.cli.report import write_report
        from agentctx.views import audit as views

        if is_own_page and may_move and (latest := first_audit.latest_history(scope)):
            warn(views.instead(latest, everywhere))
            scope = first_audit.moved(scope, latest)
        write_report(report, scope, demo, as_json)
    elif session is not None:
        from agentctx.api.sessions import SESSION, SessionParams
        from agentctx.views import sessions

        replayed = perform(SESSION, SessionParams(session, scope), demo=demo, screen=screen)
        present(replayed, as_json, sessions.session)
    elif layer:
        from agentctx.views import layer as layers

        listed = perform(LAYER, LayerParams(layer, scope), demo=demo, screen=screen)
        present(listed, as_json, layers.layer)
    elif compare:
        from agentctx.api.compare import COMPARE, CompareParams
        from agentctx.views import compare as comparisons

        compared = perform(COMPARE, CompareParams(*compare, scope), demo=demo, screen=screen)
        present(compared, as_json, comparisons.compare)
    elif team:
        from agentctx.views import audit as views

        present(perform(TEAM_AUDIT, scope), as_json, views.team_audit)
    elif may_move:
        present(first_audit.audit_or_latest(scope, screen), as_json, _view)
    else:
        present(cast(FirstAudit, perform(AUDIT, scope, demo=demo, screen=screen)), as_json, _view)
    if open_report and report:
        open_in_browser(report)


def _view(result: FirstAudit) -> Iterable["Block"]:
    from agentctx.views import audit as views  # JSON needs no view.

    return views.or_latest(result)

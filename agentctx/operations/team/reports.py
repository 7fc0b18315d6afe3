"""`usage` and `audit` for all of a team's machines. Asking sends nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from agentctx.advice.listing import findings_in
from agentctx.api.audit import TEAM_AUDIT, TeamAudit
from agentctx.api.scope import Scoped, ScopeParams
from agentctx.api.units import UNITS
from agentctx.api.usage import TEAM_USAGE, Usage, UsageExtras, UsageParams
from agentctx.audit.subjects import Namer
from agentctx.core import clock
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.prices import NONE
from agentctx.core.totals import Totals, add_up
from agentctx.operations import scoping
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import gaps, usage
from agentctx.operations.spend.audit import explained
from agentctx.operations.team import access
from agentctx.store.queries import Scope
from agentctx.team import queries, schema
from agentctx.team.server import Server


@handles(TEAM_USAGE)
def team_usage(context: Context, asked: UsageParams) -> Usage:
    by, since, until, agent, repo, *_ = asked
    if by == "block":
        raise UsageError("A block is one account's window, so --by block has no --team.")
    if by in usage.COMMITTED:
        raise UsageError(f"Commits are linked on each machine, so --by {by} has no --team.")
    if by in UNITS:
        raise UsageError(f"No {by} is ever pushed, so --by {by} has no --team.")
    start, end = clock.period(since, until, context.zone)
    folder = None if repo is None else context.place(repo).project
    with _reading(context) as server:
        scope = Scope(start, end, _project(context, server, folder), agent)
        groups = _grouped(context, server, scope, by)
        totals, silent = add_up(groups.values()), queries.unmeasured(server, scope, by)
        models = _grouped(context, server, scope, "model") if totals.unpriced_requests else {}
        result: Usage = {
            "by": by,
            "totals": totals.plain(),
            **gaps.unknown(groups if by == "agent" else _grouped(context, server, scope, "agent")),
            "rows": usage.as_rows(by, groups, silent),
            "unmeasured_sessions": silent.total(),
            "unpriced_models": usage.unpriced_among(models),
            **UsageExtras(team=access.coverage(context, server)),
        }
        usage.mark_incomplete(
            result, lambda agent: _grouped(context, server, scope._replace(agent=agent), by)
        )
        return result


@handles(TEAM_AUDIT)
def team_audit(context: Context, asked: ScopeParams) -> TeamAudit:
    query = scoping.Query(context, asked)
    folder, name = query.project(), Namer(set(), asked.redact)
    with _reading(context) as server:
        scope = Scope(*query.selection[:2], _project(context, server, folder), asked.agent)
        models = _grouped(context, server, scope, "model")
        stats, scaled = queries.audit(server, scope, add_up(models.values()))
        frame = Scoped(scope=query.covered(scope.project, name))
        if not stats["sessions"]:
            frame["sessions_elsewhere"] = scoping.wider(scope, partial(queries.sessions, server))
        team = access.coverage(context, server)
        beside = gaps.unknown(_grouped(context, server, scope, "agent"))
    unpriced = usage.unpriced_among(models)
    result = explained(findings_in(stats, context.settings.audit, name), beside, unpriced)
    result["metrics"]["repeated_files"] = None  # It takes the files' names.
    team["server"] = name.hide("server", team["server"])
    for each in team["machines"]:
        each["user"] = name.hide("user", each["user"])
        each["host"] = name.hide("host", each["host"])
    return {**frame, **result, "team": team | {"partial_sessions": scaled}}


@contextmanager
def _reading(context: Context) -> Iterator[Server]:
    if context.prices.overrides != NONE:
        context.warnings.append("Price variables do not apply to --team: machines price their own.")
    with access.connect(context) as server, server.snapshot():
        if not schema.version(server):
            raise AgentctxError(f"{server.name} is not set up yet. Run `agentctx team push`.")
        yield server


def _grouped(context: Context, server: Server, scope: Scope, by: str) -> dict[str, Totals]:
    return usage.totals_by(context, partial(queries.usage, server, scope), by)


def _project(context: Context, server: Server, folder: str | None) -> str | None:
    return None if folder is None else access.project(context, server, folder)

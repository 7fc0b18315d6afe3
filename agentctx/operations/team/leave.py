"""Removes this user's rows from the team's server. It needs nothing from the store."""

from agentctx.api.team import TEAM_LEAVE, LeaveParams, Left
from agentctx.core import locks
from agentctx.core.errors import UsageError
from agentctx.operations.base import Context, handles
from agentctx.operations.setup import config
from agentctx.operations.team import access, choosing
from agentctx.store import consents
from agentctx.team import leaving, queries, schema


@handles(TEAM_LEAVE)
def team_leave(context: Context, asked: LeaveParams) -> Left:
    host, dry_run = asked
    own = access.machine(context)
    with locks.holding(access.lock(context)), access.connect(context) as server:
        is_set_up = schema.version(server)
        machines = [
            each
            for each in (queries.members(server) if is_set_up else ())
            if (each.user == own.user or each.id == own.id) and host in (None, each.host)
        ]
        if not machines and host not in (None, own.host):
            raise UsageError(
                f"{server.name} has no machine {host} of {own.user}. "
                "`agentctx team status` lists the machines."
            )
        ids = {each.id for each in machines}
        sent = leaving.requests(server, list(ids)) if ids else {}
        if not dry_run:
            if host in (None, own.host) or own.id in ids:
                ids.add(own.id)
                _stop_pushing(context, server.name)
            if is_set_up:
                if not schema.migrate(server):
                    context.warn(_NOT_TOLD)
                leaving.leave(server, list(ids))
    return {
        "server": server.name,
        "user": own.user,
        "machines": [{"host": each.host, "requests": sent.get(each.id, 0)} for each in machines],
        "removed": sum(sent.values()),
        "dry_run": dry_run,
    }


_NOT_TOLD = (
    "The server cannot tell your other machines that you left until its owner has upgraded "
    "agentctx and pushed. Run `agentctx team leave` on each of them."
)


def _stop_pushing(context: Context, server: str) -> None:
    consents.revoke(context.db, server)
    if choosing.listed(context.caller, context.folders):
        config.unset(context.caller, context.folders, ["team.projects"], shared=False)
        context.warn("team.projects was taken out of your settings.")

"""The way to the team's server, and what every result from it says of its machines."""

from contextlib import AbstractContextManager

from agentctx.core import clock
from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.settings import Team
from agentctx.operations.context import Context, Result
from agentctx.team import naming, queries, schema
from agentctx.team.server import Server, connected


def connect(context: Context) -> AbstractContextManager[Server]:
    return reach(context.settings.team, context.caller)


def reach(settings: Team, caller: Caller) -> AbstractContextManager[Server]:
    if not (url := settings.url):
        raise UsageError(
            "No team server is set. Run `agentctx config set team.url "
            "postgresql://USER@HOST/DATABASE`, or set AGENTCTX_TEAM_URL."
        )
    return connected(url, may_hold_password=bool(caller.variable("TEAM_URL")[1]))


def machine(context: Context) -> naming.Machine:
    return naming.machine(context.db, context.store, context.settings.team)


def project(context: Context, folder: str) -> naming.Project:
    return naming.project(context.db, folder, context.caller.home)


def coverage(context: Context, server: Server) -> Result:
    own = machine(context).id
    return {
        "server": server.name,
        "machines": [
            {
                "user": each.user,
                "host": each.host,
                "pushed_at": each.pushed_at and clock.iso(each.pushed_at, context.zone),
                "this": each.id == own,
            }
            for each in (queries.members(server) if schema.version(server) else ())
        ],
    }

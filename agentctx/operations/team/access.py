"""Connects to the team's server, and names this machine and its projects there."""

from contextlib import AbstractContextManager

from agentctx.api.base import Coverage
from agentctx.core import clock
from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.formats import some
from agentctx.core.settings import Team
from agentctx.operations.base import Context
from agentctx.store import consents, repositories
from agentctx.team import naming, queries, schema
from agentctx.team.renames import Renames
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


def lock(context: Context) -> str:
    """Return the path of the lock that lets one process at a time change the server."""
    return f"{context.store}.team.lock"


def project(context: Context, server: Server, folder: str) -> str:
    """Return the name that the team's reports have for the project in the folder."""
    sent = consents.load(context.db, server.name)
    name = naming.project(folder, context.caller.home, repositories.remotes(context.db), sent).name
    if (
        folder in sent
        and sent[folder].answer == "yes"
        and naming.is_renamed(sent[folder].name, name)
    ):
        name = sent[folder].name  # The server hears of a rename with the next push.
    renames = Renames(server)
    return renames.current(name, naming.founded_at(folder)) if renames.is_former(name) else name


def warn_of_unasking(context: Context, server: Server, user: str | None = None) -> None:
    """Name the machines, or those of one user, that still push every project."""
    found = [each for each in queries.unasking(server) if user in (None, each.user)]
    if names := [f"{each.host} ({each.user})" for each in found]:
        context.warn(
            f"Every project of {some(names)} is pushed, as agentctx 0.1 asks about none. Upgrade "
            "it there. `team.exclude` or `agentctx team leave` then takes back what should not go."
        )


def coverage(context: Context, server: Server) -> Coverage:
    own = machine(context).id
    return {
        "server": server.name,
        "machines": [
            {
                "user": each.user,
                "host": each.host,
                "pushed_at": clock.iso(each.pushed_at, context.zone) if each.pushed_at else None,
                "this": each.id == own,
            }
            for each in (queries.members(server) if schema.version(server) else ())
        ],
    }

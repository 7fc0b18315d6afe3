"""Works out which projects go to the team's server, and describes those that do not."""

from itertools import groupby
from operator import attrgetter

from agentctx.api.team import Project, Standing
from agentctx.core import settings_loading
from agentctx.core.caller import Caller
from agentctx.core.errors import UsageError
from agentctx.core.folders import Folders
from agentctx.store.database import Store
from agentctx.team import leaving, machine_identity, naming, schema
from agentctx.team.consent import Choices, Source
from agentctx.team.exclusions import Exclusions
from agentctx.team.server import Server, name_of


def choices_so_far(
    db: Store, caller: Caller, folders: Folders, machine: naming.Machine, server: Server | None
) -> Choices:
    """Return what has been named or agreed so far. It writes nothing, here or on the server."""
    wanted = settings_loading.load(folders.settings, caller).team
    address = name_of(wanted.url)
    choices = Choices(db, address, Exclusions(db, caller, wanted.exclude), caller.home)
    if server and schema.version(server):
        if leaving.has_left(server, machine.id):
            choices.leave()
        elif not choices.has_left:
            choices.adopt(machine_identity.projects_sent(db, server, machine))
    if entries := listed(caller, folders):
        at_home = caller._replace(cwd=caller.home)
        choices.limit_to({each for given in entries for each in choices.matching(given, at_home)})
    choices.extend()
    return choices


def listed(caller: Caller, folders: Folders) -> list[str]:
    """Return `team.projects`, unless a variable names another server than the settings file."""
    written = settings_loading.load(folders.settings, caller._replace(env={})).team
    url = settings_loading.load(folders.settings, caller).team.url
    applies = not written.url or name_of(written.url) == name_of(url)
    return [given for given in written.projects if given] if applies else []


def unmatched(choices: Choices, caller: Caller, folders: Folders) -> list[str]:
    """Return a notice for each entry of `team.projects` that names no project."""
    return [
        f"team.projects has {given}, but no sessions of it are stored."
        for given in listed(caller, folders)
        if not choices.matching(given, caller._replace(cwd=caller.home))
    ]


def agree_to(choices: Choices, given: str, caller: Caller) -> None:
    """Agree to what `--project` names. An earlier no stands, unless one project is named."""
    origins = choices.matching(given, caller) if given else set()
    if not origins:
        raise UsageError(
            f"Nothing was sent: no sessions of {given} are stored, or team.exclude covers them. "
            "`agentctx team status` lists the projects."
        )
    sources = [choices.sources[origin] for origin in origins]
    if len({each.name if naming.is_remote(each.name) else each.project for each in sources}) > 1:
        origins -= {source.origin for source in choices.kept()}
    choices.answer(origins, "yes")
    if not all(map(choices.shares, origins)):
        raise UsageError(f"Nothing was sent: {given} is not among team.projects. Add it there.")


def described(choices: Choices, folders: bool = False) -> Standing:
    """Return each project's standing. Raise a UsageError if an exclusion cannot be checked."""
    choices.exclusions.check()
    return {
        "shared": _projects(choices.shared(), folders),
        "waiting": _projects(choices.waiting(), folders),
        "kept": _projects(choices.kept(), folders),
        "left": choices.has_left,
    }


def _projects(sources: list[Source], folders: bool) -> list[Project]:
    order, projects = attrgetter("name", "project"), []
    for (project_name, folder), group in groupby(sorted(sources, key=order), order):
        sessions = {source.origin: source.sessions for source in group}
        row = Project(name=naming.label(project_name), sessions=sum(sessions.values()))
        projects.append(row | {"folder": folder, "origins": list(sessions)} if folders else row)
    return projects

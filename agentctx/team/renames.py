"""Keeps a project whole on the server while its members know it by different names.

Each machine sends the name that it has now, and says which names it had before. Reports put an old
name under the new one, so a rename takes effect for all with the first push that knows of it.
"""

from collections import defaultdict
from collections.abc import Iterable

from agentctx.core.clock import DAY
from agentctx.store.consents import Consent
from agentctx.team import naming, schema
from agentctx.team.server import Server

_UNUSED = """
    DELETE FROM project WHERE machine IN (
        SELECT theirs.id FROM machine AS theirs JOIN machine AS ours USING ("user")
        WHERE ours.id = %s)
    AND NOT EXISTS (SELECT 1 FROM holding WHERE machine = project.machine AND project = name)
"""
_RENAMED = """
    SELECT DISTINCT session.machine, session.project, coalesce(founded_at, 0) FROM session
    LEFT JOIN project AS told ON (told.machine, told.name) = (session.machine, session.project)
    WHERE session.project = ANY(%s)
"""


def publish(server: Server, machine: int, shared: Iterable[Consent]) -> None:
    """Tell the server of the machine's projects, and drop the names that no session has left."""
    projects: defaultdict[str, list[Consent]] = defaultdict(list)
    for consent in shared:
        if naming.is_remote(consent.name):
            projects[consent.name].append(consent)
    rows = [
        (
            machine,
            name,
            max(each.founded_at for each in clones),
            sorted({old for each in clones for old in each.former.split()}),
        )
        for name, clones in projects.items()
    ]
    with server.writing():
        query = "DELETE FROM project WHERE machine = %s AND name = ANY(%s)"
        server.run(query, [machine, list(projects)])
        server.copy("project", ["machine", "name", "founded_at", "former"], rows)
        server.run(_UNUSED, [machine])


class Renames:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._newer: defaultdict[str, set[tuple[str, int]]] = defaultdict(set)
        if schema.has(server, "project"):
            for old, *new in server.rows("SELECT unnest(former), name, founded_at FROM project"):
                self._newer[old].add((new[0], new[1]))

    def is_former(self, name: str) -> bool:
        return name in self._newer

    def current(self, name: str, founded_at: int) -> str:
        """Return a project's latest name. One that went several ways, as a template does, stays."""
        reached, latest, ahead = {name}, set(), [name]
        while ahead:
            old = ahead.pop()
            newer = {new for new, at in self._newer.get(old, ()) if _is_same(at, founded_at)}
            if not newer:
                latest.add(old)
            ahead += newer - reached
            reached |= newer
        if not latest:  # It was renamed back.
            return min(reached)
        return latest.pop() if len(latest) == 1 else name

    def by_machine(self) -> dict[str, str]:
        """Return the latest name for each machine's id and older name, joined by a space."""
        rows = self._server.rows(_RENAMED, [list(self._newer)]) if self._newer else []
        return {f"{machine} {name}": self.current(name, at) for machine, name, at in rows}


def _is_same(founded_at: int, other: int) -> bool:
    """Return whether two histories began together: a new repository may take an old name."""
    return not (founded_at and other) or abs(founded_at - other) < DAY

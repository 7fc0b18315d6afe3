"""Ties each thread to its session, its family of forks and its project."""

import json
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from agentctx.store import repositories, writer
from agentctx.store.database import Store


class _Link(NamedTuple):
    id: int
    agent: str
    native: str
    cwd: str
    parent: str
    forked_from: str
    session: int | None
    family: int
    project: str
    remote: str

    @property
    def ancestor(self) -> str:
        """Return the thread whose history this one may repeat."""
        return self.forked_from or self.parent


_SELECT = f"SELECT {', '.join(_Link._fields)} FROM thread WHERE"
# A session of which only subagents name a folder is where the first of them is.
_ADOPT = """
    UPDATE thread SET (checkout, project, origin) = (
        SELECT checkout, project, origin FROM thread AS member WHERE session = thread.id
        ORDER BY cwd = '', opened_at, native LIMIT 1)
    WHERE id = ? AND cwd = ''
"""


def relink(db: Store, home: str) -> None:
    """Link the new threads. An ancestor can arrive after its descendants, who then move."""
    if not (new := [_Link(*row) for row in db.execute(f"{_SELECT} session IS NULL")]):
        return
    unplaced = [(link.id, link.cwd, link.remote) for link in new if link.cwd and not link.project]
    repositories.locate(db, unplaced, home)
    families = [writer.family_of(link.native) for link in new if link.ancestor]
    related = db.execute(
        f"{_SELECT} session IN (SELECT id FROM thread WHERE session IS NULL)"
        f" UNION {_SELECT} family IN (SELECT value FROM json_each(?))",
        [json.dumps(families)],
    ).fetchall()
    known = {(link.agent, link.native): link for link in new}

    def find(agent: str, native: str) -> _Link | None:
        if (agent, native) in known:
            return known[agent, native]
        row = db.execute(f"{_SELECT} agent = ? AND native = ?", (agent, native)).fetchone()
        return row and known.setdefault((agent, native), _Link(*row))

    def top(link: _Link, upwards: Callable[[_Link], str]) -> str:
        """Return the id at the end of the chain, which may name a thread that we never saw."""
        chain = [link.native]
        while (step := find(link.agent, chain[-1])) and (above := upwards(step)):
            if above in chain:
                return min(chain[chain.index(above) :])
            chain.append(above)
        return chain[-1]

    sessions = set()
    for link in [*new, *map(_Link._make, related)]:
        native = top(link, attrgetter("parent"))
        root = find(link.agent, native)
        session = root.id if root else writer.add_placeholder(db, link.agent, native)
        sessions.add((session,))
        _update(db, link, session, writer.family_of(top(link, attrgetter("ancestor"))))
    db.executemany(_ADOPT, sessions)


def _update(db: Store, link: _Link, session: int, family: int) -> None:
    if (link.session, link.family) != (session, family):
        db.execute(
            "UPDATE thread SET session = ?, family = ?, dirty = 1, dirty_since = 0 WHERE id = ?",
            (session, family, link.id),
        )
    if link.family != family:
        db.execute(
            "UPDATE sighting SET family = ? WHERE thread = ? AND family != 0", (family, link.id)
        )
        db.execute(
            "UPDATE OR IGNORE forgotten SET family = ? WHERE family = ?", (family, link.family)
        )

"""Ties each thread to its session, its family of forks and its project."""

import os
from dataclasses import dataclass

from agentctx.core.projects import Place, place, storable
from agentctx.store import writer
from agentctx.store.database import Store


@dataclass(slots=True)
class _Link:
    id: int
    agent: str
    native: str
    cwd: str
    parent: str
    forked_from: str
    session: int | None
    family: int
    checkout: str
    project: str


def relink(db: Store, home: str) -> None:
    """Goes over all threads, since an ancestor can arrive after its descendants."""
    if not db.execute("SELECT 1 FROM thread WHERE session IS NULL").fetchone():
        return
    for agent, parent in db.execute(
        "SELECT agent, parent FROM thread WHERE session IS NULL AND parent != ''"
        " EXCEPT SELECT agent, native FROM thread"
    ).fetchall():
        writer.add_placeholder(db, agent, parent)

    rows = db.execute(
        "SELECT id, agent, native, cwd, parent, forked_from, session, family, checkout, project"
        " FROM thread ORDER BY opened_at, native"
    ).fetchall()
    before = [_Link(*row) for row in rows]
    links = {(row[1], row[2]): _Link(*row) for row in rows}
    _locate(list(links.values()), home)
    roots = [links[link.agent, _ancestor(link, links, "parent")] for link in links.values()]
    for link, root in reversed(list(zip(links.values(), roots, strict=True))):
        link.session = root.id
        link.family = writer.family_of(_ancestor(link, links, "forked_from"))
        if link.cwd and not root.cwd:
            root.checkout, root.project = link.checkout, link.project
    for old, new in zip(before, links.values(), strict=True):
        if old != new:
            _update(db, old, new)


def _locate(links: list[_Link], home: str) -> None:
    remembered = {link.cwd: Place(link.checkout, link.project) for link in links if link.project}
    found: dict[str, Place] = {}
    for link in links:
        if link.project or not link.cwd:
            continue
        if link.cwd not in found:
            # A worktree that has been removed is known only from its earlier sessions.
            gone = link.cwd in remembered and not os.path.isdir(link.cwd)
            found[link.cwd] = remembered[link.cwd] if gone else place(link.cwd, home)
        link.checkout, link.project = map(storable, found[link.cwd])


def _ancestor(link: _Link, links: dict[tuple[str, str], _Link], relation: str) -> str:
    """The id at the top of the chain, which may name a thread that we never saw."""
    chain = [link.native]
    while (step := links.get((link.agent, chain[-1]))) and (above := getattr(step, relation)):
        if above in chain:
            return min(chain[chain.index(above) :])
        chain.append(above)
    return chain[-1]


def _update(db: Store, old: _Link, new: _Link) -> None:
    db.execute(
        "UPDATE thread SET session = ?, family = ?, checkout = ?, project = ?, dirty = 1"
        " WHERE id = ?",
        (new.session, new.family, new.checkout, new.project, new.id),
    )
    if old.family != new.family:
        db.execute(
            "UPDATE sighting SET family = ? WHERE thread = ? AND family != 0", (new.family, new.id)
        )
        db.execute(
            "UPDATE OR IGNORE forgotten SET family = ? WHERE family = ?", (new.family, old.family)
        )

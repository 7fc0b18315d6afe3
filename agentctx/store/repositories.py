"""Keeps one history for a repository whose folder was moved, cloned again or removed.

A thread's `origin` is where it was first located, and changes only if another repository takes
that folder (`replacement.py`). Its `project` is worked out from the origins and the disk, so a
wrong match loses nothing and ends when the folder is back.
"""

import os
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from agentctx.core.clock import FOREVER, now
from agentctx.core.fingerprints import fingerprint
from agentctx.core.git import identity
from agentctx.core.projects import Place, is_worktree_path, place, storable
from agentctx.store import dirty, replacement
from agentctx.store.database import Store, fact, set_fact, writing


class _Repository(NamedTuple):
    folder: str
    remote: str
    head: str
    first_opened: int
    last_opened: int


_KNOWN = f"""
    SELECT folder, iif(remote != '', remote, coalesce((
            SELECT remote FROM thread WHERE origin = folder AND remote != ''
            ORDER BY opened_at DESC, native LIMIT 1), '')),
        head, coalesce((SELECT min(opened_at) FROM thread WHERE origin = folder), {FOREVER}),
        coalesce((SELECT max(opened_at) FROM thread WHERE origin = folder AND cwd != ''), 0)
    FROM repository
"""


def locate(db: Store, threads: Iterable[tuple[int, str, str]], home: str) -> None:
    """Give each thread, as its id, folder and recorded remote, its checkout and its origin."""
    identify = cache(identity.read)

    @cache
    def where(cwd: str, remote: str) -> Place:
        if os.path.isdir(cwd):
            return Place._make(map(storable, place(cwd, home)))
        # A worktree that has been removed is known from its earlier sessions.
        query = "SELECT checkout, origin FROM thread WHERE cwd = ? AND project != ''"
        if earlier := db.execute(query, (cwd,)).fetchone():
            return Place(*earlier)
        found = Place._make(map(storable, place(cwd, home)))
        around = identify(found.project)
        if remote and around.head and remote not in around.remotes:
            return Place(cwd, cwd)  # The repository around it is another one.
        return found

    rows = [(*where(cwd, remote), id) for id, cwd, remote in threads]
    for folder in {origin for _, origin, _ in rows}:
        _register(db, folder, identify(folder))
    rows = replacement.backdated(db, rows)
    db.executemany("UPDATE thread SET checkout = ?1, project = ?2, origin = ?2 WHERE id = ?3", rows)
    if not all(os.path.isdir(origin) for _, origin, _ in rows) or fact(db, "folders") != _stamp(db):
        follow(db, home)


def keep_up(db: Store, home: str, visited: str = "") -> bool:
    """Notice folders that came or went, and the repository in `visited`. Return whether any did."""
    found = identity.read(visited) if visited else identity.UNKNOWN
    stored = db.execute(
        "SELECT remote, head FROM repository WHERE folder = ?", (visited,)
    ).fetchone()
    is_new = found.head and (not stored or not stored[1] or stored[0] != found.remote)
    if not is_new and fact(db, "folders") == _stamp(db):
        return False
    with writing(db):
        if is_new:
            _register(db, visited, found)
        follow(db, home)
    return True


def remotes(db: Store) -> dict[str, str]:
    """Return the remote that each origin was last known to have, or an empty name."""
    return {folder: remote for folder, remote, *_ in db.execute(_KNOWN)}


def seen_on_disk(db: Store) -> list[str]:
    """Return the origins in which a repository was once found."""
    return [folder for (folder,) in db.execute("SELECT folder FROM repository WHERE head != ''")]


def follow(db: Store, home: str) -> None:
    """Move the threads of each folder that is gone to where its repository is now."""
    for folder, cloned_at in db.execute("SELECT folder, cloned_at FROM repository").fetchall():
        if identity.cloned_at(folder) not in (0, cloned_at):
            _register(db, folder, identity.read(folder))
    known = [_Repository(*row) for row in db.execute(_KNOWN)]
    here = {each.folder for each in known if _is_there(each.folder, each.head)}
    # Among several with one remote: one that exists, then no worktree, then the latest in use.
    known.sort(key=lambda r: (r.folder not in here, is_worktree_path(r.folder), -r.last_opened, r))
    by_remote = {each.remote: each.folder for each in reversed(known) if each.remote}
    present = [each for each in known if each.folder in here and each.head]
    heads = {each.head for each in known if each.folder not in here and each.head}
    commits = cache(lambda folder: identity.commits_among(folder, heads))
    for each in known:
        project = each.folder
        if project not in here:
            same_remote = by_remote.get(each.remote, "")
            # Unrelated projects can share commits, through a template. They overlap in time.
            later = (r.folder for r in present if each.head and r.first_opened >= each.last_opened)
            project = (
                (same_remote in here and same_remote)
                or next((folder for folder in later if each.head in commits(folder)), "")
                or _in_new_home(each, present, home)
                or same_remote
                or project
            )
        _move(db, each.folder, project)
    set_fact(db, "folders", _stamp(db))


def _in_new_home(gone: _Repository, present: list[_Repository], home: str) -> str:
    """Return the repository at the same place in this home, if nothing else is known of `gone`."""
    if gone.head:
        return ""
    top = storable(os.path.realpath(home))
    for each in sorted(present, key=lambda each: -len(each.folder)):
        below = each.folder.removeprefix(top)
        differs = gone.remote and each.remote and gone.remote != each.remote
        if below not in (each.folder, "") and gone.folder.endswith(below) and not differs:
            old_home = gone.folder.removesuffix(below)
            if old_home and not os.path.isdir(old_home):
                return each.folder
    return ""


def _move(db: Store, origin: str, project: str) -> None:
    terms = {"origin": origin, "project": project}
    moved = "origin = :origin AND project != :project"
    if db.execute(f"SELECT 1 FROM thread WHERE {moved}", terms).fetchone():
        dirty.mark_where(db, moved, terms)
        db.execute(f"UPDATE thread SET project = :project WHERE {moved}", terms)


def _register(db: Store, folder: str, found: identity.Identity) -> None:
    """Note what the folder holds now. One that holds no repository keeps what was noted."""
    cloned_at = identity.cloned_at(folder)
    if is_repository := bool(found.head or found.remote or cloned_at):
        replacement.notice(db, folder, found, cloned_at)
    db.execute(
        "INSERT INTO repository (folder, remote, head, cloned_at, seen_at)"
        " VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
        " SET (remote, head, cloned_at, seen_at) = (?2, iif(?3 = '', head, ?3), ?4, ?5) WHERE ?6",
        (folder, found.remote, found.head, cloned_at, now(), is_repository),
    )


def _is_there(folder: str, head: str) -> bool:
    """Return whether the folder exists, and still holds a repository if it once did."""
    if head:
        return os.path.exists(f"{folder}/.git") or os.path.exists(f"{folder}/HEAD")
    return os.path.isdir(folder)


def _stamp(db: Store) -> int:
    rows = db.execute("SELECT folder, remote, head FROM repository ORDER BY folder")
    states = [
        (folder, remote, _is_there(folder, head) and 1 + identity.cloned_at(folder))
        for folder, remote, head in rows
    ]
    return fingerprint(repr(states))

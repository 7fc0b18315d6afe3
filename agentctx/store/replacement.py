"""Sets a repository's history aside when a different repository takes its folder.

The earlier one's origin becomes `FOLDER (replaced)`. That is a folder which is gone like any other,
so its history joins the repository wherever it turns up again.
"""

import os
import re
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from agentctx.core.git import identity
from agentctx.store import dirty, traces
from agentctx.store.database import Store


class _Seen(NamedTuple):
    remote: str
    head: str
    cloned_at: int
    seen_at: int


def folder_of(origin: str) -> str:
    """Return the folder that an origin had before it was replaced."""
    return re.sub(r" \(replaced(?: \d+)?\)$", "", origin)


def notice(db: Store, folder: str, found: identity.Identity, cloned_at: int) -> None:
    """Set aside what is stored of the folder, if `found` is not the repository last seen there."""
    query = f"SELECT {', '.join(_Seen._fields)} FROM repository WHERE folder = ?"
    if row := db.execute(query, (folder,)).fetchone():
        seen = _Seen(*row)
        if _is_another(folder, seen, found, cloned_at):
            _set_aside(db, folder, max(cloned_at, seen.seen_at))


def backdated(db: Store, places: list[tuple[str, str, int]]) -> list[tuple[str, str, int]]:
    """Correct each checkout, origin and thread that began unnoticed before a replacement."""
    spans = db.execute("SELECT folder, seen_at, replaced_at FROM repository WHERE replaced_at")
    earlier = {
        (folder_of(origin), thread): origin
        for origin, *span in spans.fetchall()
        for (thread,) in db.execute(
            "SELECT id FROM thread WHERE opened_at >= ? AND opened_at < ?", span
        )
    }
    return [(top, earlier.get((origin, id), origin), id) for top, origin, id in places]


def _is_another(folder: str, seen: _Seen, found: identity.Identity, cloned_at: int) -> bool:
    """Return whether the folder holds another repository now.

    A new remote alone is a rename, and a lost commit alone is rewritten history.
    """
    is_same_clone = cloned_at == seen.cloned_at and (cloned_at or not seen.remote)
    if is_same_clone or seen.remote in found.remotes:
        return False
    is_recent = cloned_at > seen.seen_at
    if is_recent and _has_files_from_before(folder, seen.seen_at):
        return False  # The project has only begun its history again.
    if not seen.head:
        return bool(seen.remote) and is_recent
    # Where git cannot show even the present commit, its answer means nothing.
    present = {found.head} - {""}
    return identity.commits_among(folder, {seen.head, *present}) == present


def _has_files_from_before(folder: str, at: int) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(each.stat(follow_symlinks=False).st_mtime * 1000 < at for each in entries)
    return False


def _set_aside(db: Store, folder: str, at: int) -> None:
    taken = {name for (name,) in db.execute("SELECT folder FROM repository")}
    names = (f"{folder} (replaced{f' {n}' if n > 1 else ''})" for n in count(1))
    terms = {"old": folder, "new": next(name for name in names if name not in taken), "at": at}
    dirty.mark_where(db, "origin = :old", terms)
    db.create_function("hashed", 1, traces.hashed)
    for statement in (
        "UPDATE repository SET folder = :new, replaced_at = :at WHERE folder = :old",
        "UPDATE thread SET origin = :new, project = :new WHERE origin = :old",
        "UPDATE look SET project = :new WHERE project = :old AND at < :at",
        "UPDATE OR REPLACE consent SET origin = :new WHERE origin = :old",
        "UPDATE OR REPLACE exclusion SET origin = :new WHERE origin = :old AND folder != :old",
        "INSERT INTO forgetting (project, session, since, until)"
        " SELECT hashed(:new), session, since, until FROM forgetting"
        " WHERE hashed(project) = hashed(:old)",
    ):
        db.execute(statement, terms)

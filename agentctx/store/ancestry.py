"""Decides which requests a thread inherited, where a copy is known only by its running totals.

Codex's forks and subagents replay their ancestors' counters. Siblings can reach equal counters by
requests of their own, so equal counters make a copy only along a line of descent.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from agentctx.store import dirty
from agentctx.store.database import Store
from agentctx.store.writer import family_of


class Copy(NamedTuple):
    thread: int
    reading: int
    key: int
    family: int  # 0 where the key is the response's own id.
    at: int
    copied: bool
    own: bool
    inherited: bool


_FAMILIES = """
    SELECT DISTINCT family FROM thread AS one WHERE dirty = 1
    AND EXISTS (SELECT 1 FROM thread WHERE family = one.family AND id != one.id)
"""
# The copies of counters that several threads of one family have, and that a dirty row has.
_RIVALS = """
    WITH member AS (
        SELECT counters, thread, reading, key, sighting.family, at, copied, own, inherited,
            opened_at, native, dirty AND at >= dirty_since AS is_dirty
        FROM thread AS tree INDEXED BY thread_family CROSS JOIN sighting ON thread = tree.id
        WHERE tree.family = ? AND counters != 0)
    SELECT counters, thread, reading, key, family, at, copied, own, inherited FROM member
    WHERE counters IN (
        SELECT counters FROM member GROUP BY 1 HAVING min(thread) != max(thread) AND max(is_dirty))
    ORDER BY counters, opened_at, native
"""
_ABOVE = """
    SELECT above.id FROM thread JOIN thread AS above ON above.agent = thread.agent
    AND above.native = iif(thread.forked_from = '', thread.parent, thread.forked_from)
    WHERE thread.id = ?
"""
_FORK_OF_NEWCOMER = f"""
    family IN (SELECT family FROM thread WHERE dirty = 1) AND forked_from IN (
        SELECT native FROM thread WHERE id IN {dirty.THREADS} AND NOT EXISTS (
            SELECT 1 FROM sighting WHERE thread = id AND at < dirty_since))
"""
_FORK_OF_UNKNOWN = """
    SELECT forked_from != '' AND NOT EXISTS (
        SELECT 1 FROM thread AS above JOIN sighting ON sighting.thread = above.id
        WHERE above.agent = thread.agent AND above.native = thread.forked_from)
    FROM thread WHERE id = ?
"""


def resolve(db: Store) -> None:
    """Mark inherited copies, and keep equal requests of different threads apart."""
    dirty.mark_where(db, _FORK_OF_NEWCOMER)
    lines = _Lines(db)
    changes = []
    for tree, counters, copies in _rivals(db):
        query = "SELECT 1 FROM forgotten WHERE key = ? AND family = ?"
        forgotten = bool(db.execute(query, (counters, tree)).fetchone())
        makers = find_makers(copies, lines.ancestors, lines.is_orphan, forgotten)
        for copy in copies:
            inherited = copy.thread not in makers
            # The first maker keeps the family's key, which is how other machines know it.
            apart = not inherited and (forgotten or copy.thread != makers[0])
            family = copy.family and (lines.own_family(copy.thread) if apart else tree)
            if (inherited, family) != (copy.inherited, copy.family):
                changes.append((inherited, family, copy))
    db.executemany(
        "UPDATE sighting SET inherited = ?, family = ?, counted = 0"
        " WHERE thread = ? AND reading = ? AND key = ?",
        [(inherited, family, *copy[:3]) for inherited, family, copy in changes],
    )
    dirty.mark(db, {copy.thread for _, _, copy in changes})


def _rivals(db: Store) -> Iterator[tuple[int, int, list[Copy]]]:
    for (tree,) in db.execute(_FAMILIES).fetchall():
        for counters, rows in groupby(db.execute(_RIVALS, (tree,)), key=itemgetter(0)):
            yield tree, counters, [Copy._make(row[1:]) for row in rows]


def find_makers(
    copies: list[Copy],
    ancestors: Callable[[int], set[int]],
    is_orphan: Callable[[int], bool],
    forgotten: bool = False,
) -> list[int]:
    """Return the threads that made a request with these copies' counters, the earliest first."""
    by_thread = {copy.thread: copy for copy in copies}
    makers: list[int] = []
    shared = forgotten  # Whether the request of an ancestor that we lack has been given out.
    for thread, copy in by_thread.items():
        above = [by_thread[each] for each in ancestors(thread) & by_thread.keys()]
        if any(copy.key == other.key or copy.family or other.family for other in above):
            continue
        if copy.own or not (forgotten or copy.copied or is_orphan(thread)):
            makers.append(thread)
        elif not shared:
            makers.append(thread)
            shared = True
    return makers or ([] if forgotten else [copies[0].thread])


class _Lines:
    """Remembers what it has looked up about threads."""

    def __init__(self, db: Store) -> None:
        self._db = db
        self.ancestors = cache(partial(ancestors, db))
        self.is_orphan = cache(partial(is_orphan, db))

    def own_family(self, thread: int) -> int:
        (native,) = self._db.execute("SELECT native FROM thread WHERE id = ?", (thread,)).fetchone()
        return family_of(f"{native} alone")


def is_orphan(db: Store, thread: int) -> bool:
    """Return whether the thread is a fork of one whose requests the store lacks."""
    return bool(db.execute(_FORK_OF_UNKNOWN, (thread,)).fetchone()[0])


def ancestors(db: Store, thread: int) -> set[int]:
    found, below = {thread}, thread
    while (row := db.execute(_ABOVE, (below,)).fetchone()) and row[0] not in found:
        found.add(below := row[0])
    return found - {thread}

"""What has been read of which file, and what had to be skipped."""

import json
import os
from collections import Counter
from collections.abc import Collection

from agentctx.api.base import Skipped, SkippedFile
from agentctx.core.batches import Bookmark
from agentctx.core.fingerprints import fingerprint
from agentctx.core.memo import Memo
from agentctx.core.skips import UNKNOWN, may_hide_usage
from agentctx.store import unchanged
from agentctx.store.database import Store
from agentctx.store.queries import IN_SCOPE, Scope
from agentctx.store.traces import hashed_path

EXAMPLES = 20
_FLAWED = """
    reading INDEXED BY reading_flawed
    WHERE (skipped IS NOT NULL OR error IS NOT NULL) AND path IS NOT NULL
"""
_SKIMMED = "reading INDEXED BY reading_skimmed WHERE parser < 0"

Known = tuple[int, int, int, int]  # Size, time, parser and id. There are too many to name them.

_states: Memo[tuple[object, ...]] = Memo(1)


def known(db: Store, paths: Collection[bytes], only_those: bool = False) -> dict[bytes, Known]:
    """Return the readings by path. Those of forgotten history are found only among `paths`."""
    query = "SELECT path, size, mtime_ns, parser, id FROM reading WHERE path"
    if only_those:
        rows = [row for path in paths for row in db.execute(f"{query} = ?", (path,))]
    else:
        rows = db.execute(f"{query} IS NOT NULL").fetchall()
    found = {row[0]: row[1:] for row in rows}
    if db.execute("SELECT 1 FROM forgetting").fetchone():
        for path in paths:
            if path not in found and (
                row := db.execute(f"{query} = ?", (hashed_path(path),)).fetchone()
            ):
                found[path] = row[1:]
    return found


def state(db: Store) -> tuple[object, ...]:
    """Return a value that differs whenever `known` may, even after restoring a backup."""
    query = "SELECT count(*), sum(size), sum(parser), sum(mtime_ns % 1000000007) FROM reading"
    query += " WHERE path IS NOT NULL"
    return unchanged.answer(db, _states, None, lambda: tuple(db.execute(query).fetchone()))


def has_skims(db: Store) -> bool:
    return bool(db.execute(f"SELECT 1 FROM {_SKIMMED}").fetchone())


def skimmed(db: Store) -> list[tuple[str, bytes]]:
    """Return the agent and the path of each file that was only skimmed, the newest first."""
    query = f"SELECT agent, path FROM {_SKIMMED} AND path IS NOT NULL ORDER BY mtime_ns DESC"
    return db.execute(query).fetchall()


def skimmed_within(db: Store, scope: Scope) -> list[tuple[str, bytes | None, int]]:
    """Return the agent, the path and the session of each skim that holds part of the scope."""
    return db.execute(
        f"SELECT DISTINCT main.agent, path, main.id FROM (SELECT id, path FROM {_SKIMMED}) AS skim"
        " CROSS JOIN segment ON reading = skim.id CROSS JOIN thread ON thread.id = segment.thread"
        f" CROSS JOIN thread AS main ON main.id = thread.session AND {IN_SCOPE}"
        " AND main.last_at >= :since AND main.first_at < :until",
        scope._asdict(),
    ).fetchall()


def failing(db: Store) -> set[bytes]:
    return {path for (path,) in db.execute(f"SELECT path FROM {_FLAWED} AND error IS NOT NULL")}


def bookmark(db: Store, reading: int) -> Bookmark:
    position, seal, state, skipped = db.execute(
        "SELECT position, seal, state, skipped FROM reading WHERE id = ?", (reading,)
    ).fetchone()
    return Bookmark(position, seal, state, json.loads(skipped or "{}"))


def skips(db: Store, closed: dict[bytes, str]) -> Skipped:
    """Return counts by reason, and the first few files. `closed` could not even be listed.

    `unseen` has those skips that may shorten a total and that the user has not been told of.
    """
    rows = db.execute(
        f"SELECT path, skipped, error FROM {_FLAWED} ORDER BY error IS NULL, path"
    ).fetchall()
    told = {name for (name,) in db.execute("SELECT name FROM fact WHERE name GLOB 'told *'")}
    reasons: Counter[str] = Counter()
    unseen: Counter[str] = Counter()
    files, ids = list[SkippedFile](), set()
    for path, skipped, error in [*((path, None, why) for path, why in closed.items()), *rows]:
        if path in closed or os.path.lexists(path):
            counts = json.loads(skipped or "{}") | ({"unreadable file": 1} if error else {})
            reasons.update(counts)
            files.append({"path": path.decode(errors="replace"), "reasons": counts, "error": error})
            for reason in filter(may_hide_usage, counts):
                # A new type of record is one piece of news, however many files have it.
                id = fingerprint(reason if reason.startswith(UNKNOWN) else f"{reason} {path!r}")
                if f"told {id}" not in told:
                    unseen[reason] += counts[reason]
                    ids.add(str(id))
    files.sort(key=lambda file: not any(map(may_hide_usage, file["reasons"])))
    return {
        "reasons": dict(reasons),
        "file_count": len(files),
        "files": files[:EXAMPLES],
        "may_be_short": any(map(may_hide_usage, reasons)),
        "unseen": {"reasons": dict(unseen), "ids": sorted(ids)},
    }


def mark_told(db: Store, ids: list[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO fact VALUES (?, 1)", [(f"told {id}",) for id in ids])


def files_of(db: Store, thread: int) -> list[bytes]:
    """Return the files that a thread was read from, the one that goes furthest first."""
    rows = db.execute(
        "SELECT path FROM reading JOIN (SELECT reading, last_at FROM segment WHERE thread = ?1"
        " UNION ALL SELECT reading, at FROM sighting WHERE thread = ?1) ON id = reading"
        " WHERE path IS NOT NULL GROUP BY id ORDER BY max(last_at) DESC, position DESC",
        (thread,),
    )
    return [path for (path,) in rows]


def files_beside(db: Store, path: bytes) -> list[bytes]:
    """Return all the files of the sessions that this one holds a part of."""
    rows = db.execute(
        "SELECT DISTINCT member.id FROM reading JOIN segment ON reading = reading.id"
        " JOIN thread ON thread.id = thread JOIN thread AS member USING (session) WHERE path = ?",
        (path,),
    ).fetchall()
    return [file for (thread,) in rows for file in files_of(db, thread)]

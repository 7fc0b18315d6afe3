"""Counts each request once: of all its copies, the one most likely to be the original."""

from functools import cache
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

from agentctx.store import dirty
from agentctx.store.database import Store


class _Copy(NamedTuple):
    thread: int
    reading: int
    at: int
    parser: int
    copied: bool
    inherited: bool
    counted: bool


_COUNTS = "input, cache_read, cache_write, cache_write_1h, output, searches, last_pass"
_COPIES = f"""
    SELECT key, family, thread, reading, at, parser, copied, inherited, counted, {_COUNTS},
        expected_output, model FROM (
        SELECT key, family FROM {dirty.SIGHTINGS} WHERE NOT counted OR EXISTS (
            SELECT 1 FROM sighting WHERE key = one.key AND family = one.family
            AND (thread != one.thread OR reading != one.reading))
        EXCEPT SELECT key, family FROM forgotten
    ) CROSS JOIN sighting USING (key, family) JOIN reading ON reading.id = sighting.reading
    ORDER BY key, family
"""
# A fork opens after its parent. A plain copy repeats the opening time too, but outlasts it.
_RANK = """
    SELECT main.opened_at, thread.opened_at,
        (SELECT max(at) FROM sighting WHERE sighting.thread = thread.id), thread.native,
        -(SELECT count(*) FROM sighting WHERE sighting.thread = thread.id AND reading = ?2), -?2
    FROM thread JOIN thread AS main ON main.id = thread.session WHERE thread.id = ?1
"""
# Between those, length decides, so one more request can change whose all the earlier ones are.
_RIVALLED = """
    dirty = 1 AND dirty_since > 0 AND (
        EXISTS (SELECT 1 FROM thread AS twin WHERE opened_at = thread.opened_at AND id != thread.id)
        OR (SELECT min(reading) FROM sighting WHERE sighting.thread = thread.id)
            != (SELECT max(reading) FROM sighting WHERE sighting.thread = thread.id))
"""


def resolve(db: Store) -> None:
    """Choose the copy that counts, by what is stored and never by the order of arrival."""

    @cache
    def rank(thread: int, reading: int) -> tuple[int | str, ...]:
        return tuple(db.execute(_RANK, (thread, reading)).fetchone())

    dirty.mark_where(db, _RIVALLED)
    changes = []
    earliest: dict[int, int] = {}
    for (key, _), group in groupby(db.execute(_COPIES), key=itemgetter(0, 1)):
        copies = {_Copy._make(row[2:9]): row[9:] for row in group}
        newest: dict[int, int] = {}
        for copy in copies:
            newest[copy.thread] = max(copy.parser, newest.get(copy.thread, copy.parser))
        current = [copy for copy in copies if copy.parser == newest[copy.thread]]
        original = min(
            (copy for copy in current if not copy.inherited),
            key=lambda copy: (copy.copied, rank(copy.thread, copy.reading)),
            default=None,
        )
        # What an older parser read of a copy must not undo a correction of the original.
        least = abs(original.parser) if original else inf  # A skim's number is below zero.
        trusted = [copy for copy in current if abs(copy.parser) >= least]
        fullest = _fullest([copies[copy] for copy in trusted]) if trusted else ()
        for copy, before in copies.items():
            after = fullest if copy in trusted else before
            if (copy.counted, before) != (copy is original, after):
                changes.append((copy is original, *after, copy.thread, copy.reading, key))
                earliest[copy.thread] = min(copy.at, earliest.get(copy.thread, copy.at))
    db.executemany(
        f"UPDATE sighting SET (counted, {_COUNTS}, expected_output, model)"
        " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE thread = ? AND reading = ? AND key = ?",
        changes,
    )
    for thread, at in earliest.items():
        dirty.mark_since(db, thread, at)


def _fullest(rows: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Return the final counts. A copy taken in mid-stream lacks them, and may be the original."""
    if len(set(rows)) == 1:
        return rows[0]
    rows = [row for row in rows if row[6]] or rows  # Those that list their passes are final.
    *counts, expected, models = zip(*rows, strict=True)
    return *map(max, counts), min(expected) and max(expected), max(models)

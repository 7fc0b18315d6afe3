"""Counts each request once: of all its copies, the one most likely to be the original."""

from functools import cache
from itertools import groupby
from operator import itemgetter

from agentctx.store import unsettled
from agentctx.store.database import Store

_COPIES = f"""
    SELECT key, family, thread, reading, copied, at,
        counted, input, cache_read, cache_write, cache_write_1h, output FROM (
        SELECT key, family FROM {unsettled.SIGHTINGS} WHERE NOT counted OR EXISTS (
            SELECT 1 FROM sighting WHERE key = one.key AND family = one.family
            AND (thread != one.thread OR reading != one.reading))
        EXCEPT SELECT key, family FROM forgotten
    ) CROSS JOIN sighting USING (key, family) ORDER BY key, family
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
    """The choice depends only on what is stored, never on the order in which it came."""

    @cache
    def rank(thread: int, reading: int) -> tuple[int | str, ...]:
        return tuple(db.execute(_RANK, (thread, reading)).fetchone())

    unsettled.mark_where(db, _RIVALLED)
    changes = []
    earliest: dict[int, int] = {}
    for _, group in groupby(db.execute(_COPIES), key=itemgetter(0, 1)):
        copies = list(group)
        original = min(copies, key=lambda row: (row[4], rank(row[2], row[3])))
        # A copy taken in mid-stream lacks the final counts, and it may be the original.
        counts = list(map(max, *(row[7:] for row in (*copies, original))))
        for row in copies:
            if row[6:] != (settled := (int(row is original), *counts)):
                changes.append((row[2], row[3], row[0], *settled))
                earliest[row[2]] = min(row[5], earliest.get(row[2], row[5]))
    db.executemany(
        "UPDATE sighting SET (counted, input, cache_read, cache_write, cache_write_1h, output)"
        " = (?4, ?5, ?6, ?7, ?8, ?9) WHERE thread = ?1 AND reading = ?2 AND key = ?3",
        changes,
    )
    for thread, at in earliest.items():
        unsettled.mark_since(db, thread, at)

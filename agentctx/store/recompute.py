"""Turns newly written rows into counted, priced ones. Running it twice changes nothing."""

from agentctx.core.prices import PriceTable
from agentctx.store import (
    ancestry,
    dirty,
    duplicates,
    forgetting,
    learned_prices,
    links,
    rereading,
    rollups,
    unlogged,
)
from agentctx.store.database import Store, fact, set_fact, writing

_SESSIONS = "(SELECT session FROM thread WHERE dirty = 1)"
_SPANS = f"""
    WITH member AS (SELECT id, session FROM thread WHERE session IN {_SESSIONS})
    SELECT min(first), max(last), session FROM (
        SELECT (SELECT min(at) FROM sighting WHERE thread = member.id) AS first,
            (SELECT max(at) FROM sighting WHERE thread = member.id) AS last, session FROM member
        UNION ALL
        SELECT (SELECT min(first_at) FROM segment WHERE thread = member.id),
            (SELECT max(last_at) FROM segment WHERE thread = member.id), session FROM member
    ) GROUP BY session
"""


def recompute(db: Store, prices: PriceTable, home: str) -> None:
    prices.learn(learned_prices.load(db))
    if (
        fact(db, "prices") == prices.stamp()
        and not db.execute(f"SELECT 1 FROM {dirty.THREADS}").fetchone()
    ):
        return
    with writing(db):
        prices.learn(learned_prices.load(db))
        _reprice(db, prices)
        rereading.retire_skims(db)
        links.relink(db, home)
        ancestry.resolve(db)
        duplicates.resolve(db)
        forgetting.enforce(db)
        learned_prices.update(db, prices)
        _reprice(db, prices)

        unlogged.mark_affected(db)
        rollups.refresh(db, prices)
        touched = f"(SELECT id FROM {dirty.THREADS} UNION SELECT session FROM {_SESSIONS})"
        db.execute(f"DELETE FROM summary WHERE session IN {touched}")
        db.execute(
            "UPDATE thread SET revision = revision + 1, first_at = NULL, last_at = NULL"
            f" WHERE id IN {touched}"
        )
        db.executemany(
            "UPDATE thread SET first_at = ?, last_at = ? WHERE id = ?",
            db.execute(_SPANS).fetchall(),
        )
        db.execute("UPDATE thread SET dirty = 0 WHERE dirty = 1")


def _reprice(db: Store, prices: PriceTable) -> None:
    if fact(db, "prices") != (stamp := prices.stamp()):
        set_fact(db, "prices", stamp)
        dirty.mark_where(db, "1")

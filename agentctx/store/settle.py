"""Turns newly written rows into counted, priced ones. Running it twice changes nothing."""

from agentctx.core.prices import PriceTable
from agentctx.store import duplicates, forgetting, links, rollups
from agentctx.store.database import Store, fact, set_fact, writing

_DIRTY = "(SELECT id FROM thread WHERE dirty = 1)"
_SESSIONS = "(SELECT session FROM thread WHERE dirty = 1)"
_SPANS = f"""
    WITH member AS (SELECT id, session FROM thread WHERE session IN {_SESSIONS})
    SELECT min(first), max(last), session FROM (
        SELECT min(at) AS first, max(at) AS last, session
        FROM member JOIN sighting ON thread = member.id GROUP BY member.id
        UNION ALL
        SELECT min(first_at), max(last_at), session
        FROM member JOIN segment ON thread = member.id GROUP BY member.id
    ) GROUP BY session
"""


def settle(db: Store, prices: PriceTable, home: str) -> None:
    stamp = prices.stamp()
    if fact(db, "prices") == stamp and not db.execute(f"SELECT 1 FROM {_DIRTY}").fetchone():
        return
    with writing(db):
        if fact(db, "prices") != stamp:
            set_fact(db, "prices", stamp)
            db.execute("UPDATE thread SET dirty = 1")
        links.relink(db, home)
        duplicates.resolve(db)
        forgetting.enforce(db)

        rollups.rebuild(db, prices, f"thread IN {_DIRTY}")
        touched = f"(SELECT id FROM {_DIRTY} UNION SELECT session FROM {_SESSIONS})"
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

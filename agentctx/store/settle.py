"""Turns newly written rows into counted, priced ones. Running it twice changes nothing."""

from collections.abc import Iterator

from agentctx.core.clock import BUCKET
from agentctx.core.events import Request
from agentctx.core.prices import PriceTable
from agentctx.store import duplicates, forgetting, links
from agentctx.store.database import Store, fact, set_fact, writing
from agentctx.store.timelines import REQUEST_COLUMNS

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

        db.execute(f"DELETE FROM rollup WHERE thread IN {_DIRTY}")
        db.executemany(f"INSERT INTO rollup VALUES ({', '.join('?' * 12)})", _rollups(db, prices))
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


def _rollups(db: Store, prices: PriceTable) -> Iterator[tuple[int | str, ...]]:
    for (thread,) in db.execute(f"SELECT id FROM {_DIRTY}").fetchall():
        sums: dict[tuple[int, str, str], list[int]] = {}
        for row in db.execute(
            f"SELECT {REQUEST_COLUMNS} FROM sighting WHERE thread = ? AND counted", (thread,)
        ):
            request = Request(*row)
            key = request.at - request.at % BUCKET, request.model, request.branch
            total = sums.get(key) or sums.setdefault(key, [0] * 8)
            total[0] += 1
            total[1] += request.input
            total[2] += request.cache_read
            total[3] += request.cache_write
            total[4] += request.cache_write_1h
            total[5] += request.output
            if rates := prices.rates(request):
                total[6] += rates.cost(request)
            else:
                total[7] += 1
        for key, total in sums.items():
            yield thread, *key, *total

"""Prices the counted requests and sums them by thread and quarter of an hour."""

from collections.abc import Iterator

from agentctx.core.clock import BUCKET
from agentctx.core.prices import PriceTable
from agentctx.core.totals import Totals, add_up
from agentctx.store import dirty, unlogged
from agentctx.store.database import Store, snapshot

_TABLES = "rollup", "unlogged"
_CONTEXT = "iif(last_pass, last_pass, input + cache_read + cache_write)"
_SUMS = f"""
    SELECT thread, at - at % {BUCKET}, model, branch, tier, min({_CONTEXT}), max({_CONTEXT}),
        count(*), sum(input), sum(cache_read), sum(cache_write), sum(cache_write_1h), sum(output),
        sum(searches)
    FROM {{}} AND counted GROUP BY 1, 2, 3, 4, 5 {{}}
"""
_ONE_GROUP = f"""
    sighting WHERE thread = ?1 AND at >= ?2 AND at < ?2 + {BUCKET}
    AND model = ?3 AND branch = ?4 AND tier = ?5
"""
_ADD = f"""
    INSERT INTO {{}}.rollup VALUES ({", ".join("?" * 12)}) ON CONFLICT DO UPDATE SET
    {", ".join(f"{name} = {name} + excluded.{name}" for name in Totals._fields)}
"""


def refresh(db: Store, prices: PriceTable) -> None:
    """Make the sums of the dirty rows again."""
    ends = db.execute("SELECT id, dirty_since FROM thread WHERE dirty = 1").fetchall()
    for table in _TABLES:
        db.executemany(f"DELETE FROM main.{table} WHERE thread = ? AND bucket >= ?", ends)
    _add(db, prices, "main", dirty.SIGHTINGS)


def shadow(db: Store, prices: PriceTable) -> None:
    """Let this connection alone see other prices: temporary tables hide the stored ones."""
    for table in _TABLES:
        query = "SELECT sql FROM main.sqlite_master WHERE name = ?"
        (schema,) = db.execute(query, (table,)).fetchone()
        db.execute(schema.replace("CREATE TABLE", "CREATE TEMP TABLE IF NOT EXISTS"))
    with snapshot(db):
        for table in _TABLES:
            db.execute(f"DELETE FROM temp.{table}")
        _add(db, prices, "temp", "sighting AS one NOT INDEXED WHERE 1")


def _add(db: Store, prices: PriceTable, schema: str, sightings: str) -> None:
    db.executemany(_ADD.format(schema), _priced(db, prices, _SUMS.format(sightings, ""), ()))
    unlogged.add(db, prices, schema, sightings)


def of_session(db: Store, agent: str, native: str) -> Totals:
    """Return a session's totals, with its subagents."""
    rows = db.execute(
        f"SELECT {', '.join(Totals._fields)} FROM rollup WHERE thread IN (SELECT id FROM thread"
        " WHERE session = (SELECT session FROM thread WHERE agent = ? AND native = ?))",
        (agent, native),
    )
    return add_up(rows)


def by_model(db: Store, session: int) -> list[Totals]:
    """Return the sums for each model of a session and its subagents."""
    rows = db.execute(
        f"SELECT {', '.join(f'sum({name})' for name in Totals._fields)} FROM rollup"
        " WHERE thread IN (SELECT id FROM thread WHERE session = ?) GROUP BY model",
        (session,),
    )
    return list(map(Totals._make, rows))


def _priced(
    db: Store, prices: PriceTable, query: str, terms: tuple[int | str, ...]
) -> Iterator[tuple[int | str, ...]]:
    for *row, searches in db.execute(query, terms):
        _, bucket, model, _, tier, smallest, largest = row[:7]
        rates = prices.rates_for(model, tier, bucket, largest)
        if rates != prices.rates_for(model, tier, bucket, smallest):
            # The group straddles a long-context price, so each size is priced by itself.
            by_size = _SUMS.format(_ONE_GROUP, f", {_CONTEXT}")
            yield from _priced(db, prices, by_size, tuple(row[:5]))
        elif rates:
            yield *row[:4], *row[7:], rates.cost(Totals(*row[7:])) + searches * rates.search, 0
        else:
            yield *row[:4], *row[7:], 0, row[7]

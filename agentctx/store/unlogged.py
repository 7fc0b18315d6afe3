"""Estimates the cost that the transcripts' usage leaves out. It never enters the totals."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentctx.core.clock import BUCKET, FOREVER, MINUTE
from agentctx.core.prices import PriceTable
from agentctx.store import dirty
from agentctx.store.database import Store
from agentctx.store.queries import IN_SCOPE, Scope

# A response that was not logged to its end may have its true count all the same. An opening count
# is small, and well below what the response's size suggests.
OPENING_COUNT = 100
OPENING_SHARE = 0.7


class Unlogged(NamedTuple):
    responses: int  # That keep their opening output count.
    compactions: int
    searches: int
    cost: int


_IS_SHORT = f"output <= {OPENING_COUNT} AND output < {OPENING_SHARE} * expected_output"
# Newer versions of Claude Code log a compaction's request, in another thread of the session.
_IS_LOGGED = f"""
    EXISTS (SELECT 1 FROM thread AS member JOIN sighting AS side ON side.thread = member.id
        WHERE member.session = (SELECT session FROM thread WHERE thread.id = one.thread)
        AND side.purpose = 'compaction' AND side.at >= one.at AND side.at <= {MINUTE} + coalesce(
            (SELECT min(at) FROM sighting WHERE thread = one.thread AND at > one.at), {FOREVER}))
"""
_GAPS = f"""
    SELECT thread, at, model, tier, input + cache_read + cache_write, cache_read + cache_write > 0,
        iif({_IS_SHORT}, expected_output - output, 0),
        iif(unlogged_summary AND NOT {_IS_LOGGED}, unlogged_summary, 0), unlogged_searches
    FROM {{}} AND counted AND (unlogged_summary OR unlogged_searches OR {_IS_SHORT})
"""
_ADD = f"""
    INSERT INTO {{}}.unlogged VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    {", ".join(f"{name} = {name} + excluded.{name}" for name in Unlogged._fields)}
"""
_NEWLY_LOGGED = f"""
    id IN (SELECT member.id FROM thread AS member JOIN unlogged ON unlogged.thread = member.id
        WHERE compactions AND member.session IN (
            SELECT (SELECT session FROM thread WHERE thread.id = one.thread)
            FROM {dirty.SIGHTINGS} WHERE purpose = 'compaction'))
"""


def mark_affected(db: Store) -> None:
    """Mark as dirty the threads whose compaction may have been logged since it was estimated."""
    dirty.mark_where(db, _NEWLY_LOGGED)


def add(db: Store, prices: PriceTable, schema: str, sightings: str) -> None:
    """Price the gaps of these sightings into the table in that schema."""
    db.executemany(_ADD.format(schema), _priced(db, prices, _GAPS.format(sightings)))


def within(db: Store, scope: Scope) -> Unlogged:
    sums = ", ".join(f"coalesce(sum({name}), 0)" for name in Unlogged._fields)
    row = db.execute(
        f"SELECT {sums} FROM unlogged CROSS JOIN thread ON thread.id = unlogged.thread"
        f" CROSS JOIN thread AS main ON main.id = thread.session AND {IN_SCOPE}"
        " WHERE bucket >= :since AND bucket < :until",
        scope._asdict(),
    ).fetchone()
    return Unlogged._make(row)


def of_requests(db: Store, prices: PriceTable, keys: Iterable[int]) -> Unlogged:
    listed = "sighting AS one WHERE key IN (SELECT value FROM json_each(?))"
    gaps = _priced(db, prices, _GAPS.format(listed), json.dumps(list(keys)))
    return Unlogged._make(map(sum, zip((0, 0, 0, 0), *(row[2:] for row in gaps), strict=True)))


def _priced(db: Store, prices: PriceTable, query: str, *terms: str) -> Iterator[tuple[int, ...]]:
    rows = db.execute(query, terms)
    for thread, at, model, tier, context, cached, missing, summary, searches in rows:
        cost = 0
        if rates := prices.rates_for(model, tier, at, context):
            cost = (missing + summary) * rates.output + searches * rates.search
            if summary:
                cost += context * (rates.cache_read if cached else rates.input)
        if missing or summary or searches:
            yield thread, at - at % BUCKET, bool(missing), bool(summary), searches, cost

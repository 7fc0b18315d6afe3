"""Prices of unlisted models, learned from the costs that agents record themselves."""

from collections import defaultdict

from msgspec.structs import astuple

from agentctx.core.events import CostRecord
from agentctx.core.model_names import bare
from agentctx.core.prices import Learned, PriceTable
from agentctx.core.rates import Rates
from agentctx.store import dirty
from agentctx.store.database import Store

PER_THREAD = 8  # Records kept for each model.
LATEST = 40  # Records that a price is solved from.
_FIELDS = ", ".join(CostRecord.__struct_fields__)
_PRUNE = f"""
    DELETE FROM cost_record WHERE thread = ?1 AND model = ?2 AND cost NOT IN (
        SELECT cost FROM cost_record WHERE thread = ?1 AND model = ?2
        ORDER BY at DESC, cost DESC LIMIT {PER_THREAD})
"""
_IN_USE = f"""
    SELECT model, tier FROM {dirty.SIGHTINGS}
    UNION SELECT model, tier FROM learned_price
    UNION SELECT model, tier FROM sighting WHERE thread IN (SELECT id FROM thread WHERE session IN (
        SELECT session FROM thread WHERE dirty = 1 AND EXISTS (
            SELECT 1 FROM cost_record WHERE thread = id AND at >= dirty_since)))
"""
_SESSION_TIERS = """
    SELECT DISTINCT model, tier FROM thread JOIN sighting ON sighting.thread = thread.id
    WHERE session = (SELECT session FROM thread WHERE id = ?)
"""
_CLASSES = "input, cache_read, cache_write - cache_write_1h, cache_write_1h, output"
_USED = f"""
    SELECT DISTINCT model, {_CLASSES.replace(",", " > 0,")} > 0 FROM (
        SELECT model, input, cache_read, cache_write, cache_write_1h, output FROM main.rollup
        UNION ALL SELECT model, input, cache_read, cache_write, cache_write_1h, output
        FROM {dirty.SIGHTINGS})
"""


def keep_records(db: Store, thread: int, records: list[CostRecord]) -> None:
    db.executemany(
        f"INSERT INTO cost_record (thread, {_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET at = max(at, excluded.at)",
        [(thread, *astuple(record)) for record in records],
    )
    db.executemany(_PRUNE, {(thread, record.model) for record in records})


def load(db: Store) -> Learned:
    return {(row[0], row[1]): Rates(*row[2:]) for row in db.execute("SELECT * FROM learned_price")}


def update(db: Store, prices: PriceTable) -> None:
    """Solve the price of each unlisted model that the dirty rows use, or that was learned."""
    in_use = db.execute(_IN_USE).fetchall()
    unlisted = {bare(model) for model, tier in in_use if not prices.is_known(model, tier)}
    learned: Learned = {}
    for model in unlisted:
        for tier, records in _records(db, model).items():
            if not prices.is_known(model, tier) and (rates := _solve(db, model, records)):
                learned[model, tier] = rates
    if learned != load(db):
        db.execute("DELETE FROM learned_price")
        db.executemany(
            "INSERT INTO learned_price VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(*name, *rates) for name, rates in learned.items()],
        )
    prices.learn(learned)


def _records(db: Store, model: str) -> dict[str, list[CostRecord]]:
    """Return the model's latest records by tier, oldest first.

    A record does not name its tier, so those of a session that used several teach nothing.
    """
    rows = db.execute(
        f"SELECT thread, {_FIELDS} FROM cost_record WHERE model = ?"
        f" ORDER BY at DESC, cost DESC LIMIT {LATEST}",
        (model,),
    ).fetchall()
    tiers = {
        thread: {
            tier for name, tier in db.execute(_SESSION_TIERS, (thread,)) if bare(name) == model
        }
        for thread in {row[0] for row in rows}
    }
    found: defaultdict[str, dict[tuple[int, ...], CostRecord]] = defaultdict(dict)
    for thread, *fields in reversed(rows):
        if len(tiers[thread]) <= 1:
            # A fork repeats its parent's record, which is no second witness.
            found["".join(tiers[thread])][tuple(fields[2:])] = CostRecord(*fields)
    return {tier: list(records.values()) for tier, records in found.items()}


def _solve(db: Store, model: str, records: list[CostRecord]) -> Rates | None:
    from agentctx.core.price_solver import solve

    used = [row[1:] for row in db.execute(_USED) if bare(row[0]) == model]
    return solve(records, list(map(any, zip(*used, strict=True))), anthropic="claude" in model)

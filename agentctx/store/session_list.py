"""Sessions with their totals, a page at a time."""

from typing import NamedTuple

from agentctx.core.totals import Totals
from agentctx.store import titles
from agentctx.store.database import Store
from agentctx.store.queries import Scope

ORDERS = {
    "latest": "main.last_at DESC",
    "cost": "total(cost) DESC",
    "tokens": "total(input + cache_read + cache_write + output) DESC",
    "requests": "total(requests) DESC",
    "length": "main.last_at - main.first_at DESC",
    "project": "main.project",
    "agent": "main.agent",
}
_SUMS = ", ".join(f"coalesce(sum({column}), 0)" for column in Totals._fields)


class Row(NamedTuple):
    native: str
    agent: str
    project: str
    first_at: int
    last_at: int
    title: str
    totals: Totals


def page(
    db: Store, scope: Scope, order: str, containing: str, offset: int, limit: int | None
) -> tuple[list[Row], int]:
    """Return the rows, and how many there are on all pages."""
    db.create_function("folded", 1, str.casefold)  # SQLite's own knows only ASCII.
    terms = {"text": containing, "offset": offset, "limit": -1 if limit is None else limit}
    rows = db.execute(
        f"""SELECT count(*) OVER (), main.native, main.agent, main.project,
            main.first_at, main.last_at, {titles.OF_MAIN} AS title, {_SUMS}
        FROM thread AS main JOIN thread ON thread.session = main.id
        LEFT JOIN rollup ON rollup.thread = thread.id AND bucket >= :since AND bucket < :until
        WHERE main.id = main.session AND main.last_at >= :since AND main.first_at < :until
            AND (:project IS NULL OR main.project = :project)
            AND (:agent IS NULL OR main.agent = :agent)
            AND (:text = '' OR instr(
                folded(main.native || ' ' || main.agent || ' ' || main.project || ' ' || title),
                folded(:text)))
        GROUP BY main.id ORDER BY {ORDERS[order]}, main.last_at DESC, main.id
        LIMIT :limit OFFSET :offset""",
        scope._asdict() | terms,
    ).fetchall()
    if not rows and (offset or limit == 0):
        return [], page(db, scope, order, containing, 0, 1)[1]
    found = [Row._make((*row[1:7], Totals._make(row[7:]))) for row in rows]
    return found, rows[0][0] if rows else 0


def state(db: Store) -> tuple[float, ...]:
    """Return a value that changes whenever a session comes, goes or grows."""
    query = "SELECT count(*), total(revision), total(last_at) FROM thread WHERE id = session"
    return tuple(db.execute(query).fetchone())

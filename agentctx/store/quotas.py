"""The readings of subscription limits. Equal readings of one thread share a row."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import astuple

from agentctx.core.clock import MINUTE
from agentctx.core.events import Quota
from agentctx.store.database import Store, writing

NO_THREAD = 0
JITTER = 10 * MINUTE  # Reset times that are closer than this belong to one window.
_WIDEN = """
    ON CONFLICT DO UPDATE SET first_at = min(first_at, excluded.first_at),
        last_at = max(last_at, excluded.last_at), plan = max(plan, excluded.plan)
    WHERE excluded.first_at < first_at OR excluded.last_at > last_at OR excluded.plan > plan
"""
_FIELDS = ", ".join(Quota.__struct_fields__)
_KEEP = (
    f"INSERT INTO quota (thread, agent, {_FIELDS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) {_WIDEN}"
)
_MERGE = f"""
    INSERT INTO main.quota (thread, agent, {_FIELDS})
    SELECT ?, agent, {_FIELDS} FROM other.quota WHERE thread = ? {_WIDEN}
"""
# `forgetting.enforce` goes by threads, so it does not see these.
_FORGET = f"""
    DELETE FROM main.quota WHERE thread = {NO_THREAD} AND EXISTS (SELECT 1 FROM main.forgetting
        WHERE project IS NULL AND session IS NULL AND last_at >= since AND first_at < until)
"""
_LAST_RESPONSE = """
    SELECT (SELECT max((
        SELECT max(at) FROM sighting WHERE thread = member.id AND at <= coalesce((
            SELECT min(at) - 1 FROM sighting WHERE thread = :thread AND at > own.at AND at <= :now
        ), :now)
    )) FROM thread AS member WHERE member.session = :thread OR member.id = :thread)
    FROM sighting AS own INDEXED BY sighting_time WHERE thread = :thread AND at <= :now
    AND :context IN (0, last_pass, input + cache_read + cache_write) ORDER BY at DESC LIMIT 1
"""
_SPENDERS = """
    SELECT main.native, main.project, sum(cost / 1e12 * (
        SELECT points FROM quota_rate WHERE agent = :agent AND minutes = :minutes
        AND model IN (rollup.model, '') ORDER BY model DESC)), max(unpriced_requests)
    FROM thread AS main CROSS JOIN thread ON thread.session = main.id
    CROSS JOIN rollup ON rollup.thread = thread.id AND bucket >= :since
    WHERE main.agent = :agent AND {} GROUP BY main.id
    ORDER BY 3 DESC, sum(cost) DESC, sum(input + cache_read + cache_write + output) DESC
"""


class Spender(NamedTuple):
    native: str
    project: str
    points: float | None  # None while what its work takes is unknown.


class Stored(NamedTuple):
    session: int  # 0 where no session is known.
    name: str
    minutes: int
    resets_at: int
    used_percent: float
    first_at: int
    last_at: int
    refused: bool
    plan: str


def keep(db: Store, agent: str, thread: int, readings: Iterable[Quota]) -> None:
    db.executemany(_KEEP, [(thread, agent, *astuple(each)) for each in readings])
    if thread == NO_THREAD:
        forget_threadless(db)


def merge(db: Store, threads: dict[int, int]) -> None:
    """Add the readings of the attached store, given our id for each of its threads."""
    db.executemany(_MERGE, [(new, old) for old, new in (threads | {NO_THREAD: NO_THREAD}).items()])
    forget_threadless(db)


def forget_threadless(db: Store) -> None:
    """Delete the readings without a thread in each period that was forgotten for all projects."""
    db.execute(_FORGET)


def since(db: Store, agent: str, at: int) -> list[Stored]:
    """Return the agent's readings that were last seen at this time or later, the oldest first."""
    rows = db.execute(
        "SELECT coalesce(session, 0), name, minutes, resets_at, used_percent, quota.first_at,"
        " quota.last_at, refused, plan"
        " FROM quota LEFT JOIN thread ON thread.id = quota.thread"
        " WHERE quota.agent = ? AND quota.last_at >= ?"
        " ORDER BY quota.first_at, used_percent, name, minutes, resets_at, native",
        (agent, at),
    )
    return list(map(Stored._make, rows))


def latest(db: Store, agent: str) -> int:
    """Return when the agent's last reading was taken, or 0 if it has none."""
    (at,) = db.execute("SELECT max(last_at) FROM quota WHERE agent = ?", (agent,)).fetchone()
    return int(at or 0)


def is_behind(db: Store, agent: str, reading: Quota) -> bool:
    """Return whether a lower reading of the same window was taken at its time or later."""
    query = f"""
        SELECT 1 FROM quota WHERE agent = ? AND last_at >= ? AND name = ? AND minutes = ?
        AND abs(resets_at - ?) < {JITTER} AND used_percent < ?
    """
    terms = agent, reading.first_at, *astuple(reading)[:4]
    return bool(db.execute(query, terms).fetchone())


def last_response(db: Store, agent: str, native: str, context: int, now: int) -> tuple[int, int]:
    """Return a session's thread, and the time of the response after which it had this context.

    A subagent's response since then counts instead. The time is 0 if no such response is stored.
    """
    query = "SELECT id FROM thread WHERE agent = ? AND native = ?"
    (thread,) = db.execute(query, (agent, native)).fetchone() or (NO_THREAD,)
    terms = {"thread": thread, "context": context, "now": now}
    (at,) = db.execute(_LAST_RESPONSE, terms).fetchone() or (0,)
    return thread, at


def rates(db: Store, agent: str, minutes: int) -> dict[str, float]:
    """Return a window's points for a dollar of each model. "" stands for all other models."""
    query = "SELECT model, points FROM quota_rate WHERE agent = ? AND minutes = ?"
    return dict(db.execute(query, (agent, minutes)))


def keep_rates(db: Store, agent: str, rates: list[tuple[int, str, float]]) -> None:
    """Replace the agent's points for a dollar. Each is for a window's minutes and a model."""
    query = "SELECT minutes, model, points FROM quota_rate WHERE agent = ? ORDER BY 1, 2"
    if db.execute(query, (agent,)).fetchall() != sorted(rates):
        with writing(db):
            db.execute("DELETE FROM quota_rate WHERE agent = ?", (agent,))
            db.executemany(
                "INSERT INTO quota_rate VALUES (?, ?, ?, ?)", [(agent, *r) for r in rates]
            )


def spenders(db: Store, agent: str, minutes: int, since: int, native: str = "") -> list[Spender]:
    """Return the sessions by their points since a quarter of an hour, or only the named one.

    This goes by the stored rates, and so is quick but rough.
    """
    chosen = (
        "main.native = :native" if native else "main.id = main.session AND main.last_at >= :since"
    )
    terms = {"agent": agent, "minutes": minutes, "since": since, "native": native}
    rows = db.execute(_SPENDERS.format(chosen), terms)
    return [
        Spender(id, project, None if unpriced else points) for id, project, points, unpriced in rows
    ]

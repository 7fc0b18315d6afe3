"""When scheduled jobs ran, and how their announcements fared. What is due follows from this."""

import json
from typing import Any, NamedTuple

from agentctx.core.clock import FOREVER
from agentctx.store.database import Store, fact, set_fact, writing


class Run(NamedTuple):
    job: str
    period: str  # The local date for which it was due.
    at: int
    outcome: dict[str, Any]


class Delivery(NamedTuple):
    period: str
    channel: str
    at: int
    error: str | None


def began(db: Store, now: int) -> int:
    """Return when a daemon first kept the schedule. Nothing was due before."""
    if (first := fact(db, "scheduling")) is None or first > now:
        set_fact(db, "scheduling", first := now)
    return first


def runs(db: Store, job: str, limit: int = -1, until: int = FOREVER) -> list[Run]:
    """Return the job's runs, the latest first."""
    rows = db.execute(
        "SELECT * FROM run WHERE job = ? AND at <= ? ORDER BY at DESC LIMIT ?", (job, until, limit)
    )
    return [Run(job, period, at, json.loads(outcome)) for job, period, at, outcome in rows]


def record(db: Store, run: Run) -> None:
    with writing(db):
        db.execute("INSERT OR REPLACE INTO run VALUES (?, ?, ?, ?)", (*run[:3], json.dumps(run[3])))


def deliveries(db: Store, period: str) -> dict[str, Delivery]:
    rows = db.execute("SELECT * FROM delivery WHERE period = ? ORDER BY channel", (period,))
    return {row[1]: Delivery(*row) for row in rows}


def record_delivery(db: Store, delivery: Delivery) -> None:
    with writing(db):
        db.execute("INSERT OR REPLACE INTO delivery VALUES (?, ?, ?, ?)", delivery)


def latest_failures(db: Store) -> list[Delivery]:
    """Return the channels whose last attempt failed."""
    rows = db.execute("SELECT period, channel, max(at), error FROM delivery GROUP BY channel")
    return [Delivery(*row) for row in rows if row[3]]


def drop_notices(db: Store, periods: list[str] | None) -> None:
    """Take the text out of these periods' digests, or of all. That they were made is kept."""
    db.execute(
        "UPDATE run SET outcome = json_replace(outcome, '$.notice', NULL)"
        " WHERE ?1 = 'null' OR period IN (SELECT value FROM json_each(?1))",
        (json.dumps(periods),),
    )

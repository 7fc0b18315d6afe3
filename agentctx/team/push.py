"""Brings the server up to date with this machine. A second run sends nothing.

The server itself says what it has, and each batch is one transaction there. So a push that is
cut short, or a server that is put back from a backup, needs no repair.
"""

import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.store.database import Store, snapshot
from agentctx.team import machine_identity, recompute, thread_links
from agentctx.team.descent import Descent
from agentctx.team.naming import Machine, text
from agentctx.team.outbox import Outbox, Sighting, ThreadRow, ThreadUpload
from agentctx.team.server import Server
from agentctx.team.session_numbers import Numbers

BATCH = 10_000  # Requests, with ten more for each thread. Other machines wait for one batch.

_OF_USER = """
    SELECT thread FROM holding WHERE machine IN (SELECT id FROM machine WHERE "user" = %s)
"""
# An earlier store may have sent sessions that this one never knew. Their project's name tells
# them, unless colleagues have that project too.
_OF_EARLIER_IDS = """
    SELECT id FROM holding WHERE machine = ANY(%(machines)s::bigint[]) AND (
        thread = ANY(%(threads)s::bigint[]) OR session IN (
            SELECT session FROM holding WHERE machine = ANY(%(machines)s::bigint[])
            AND project IN (
                SELECT unnest(%(names)s::text[]) EXCEPT SELECT project FROM session
                JOIN machine ON machine.id = session.machine WHERE "user" != %(user)s)))
"""


class Change(NamedTuple):
    uploads: list[ThreadUpload]
    sent: list[Sighting]  # New or corrected.
    removed: list[tuple[int, int]]  # Holding and key.
    withdrawn: list[int]  # Holdings.


def changes(
    outbox: Outbox, server: Server | None, progress: Callable[[int, int], None]
) -> Iterator[Change]:
    """Yield the batches that the server lacks; without one, all that a first push would send."""
    query = "SELECT id, stamp FROM holding WHERE machine = %s"
    stamps = dict(server.rows(query, [outbox.machine.id])) if server else {}
    held = set(server.column(_OF_USER, [outbox.machine.user])) if server else set()
    sessions, withheld, excluded = outbox.listing(held)
    withdrawn = sorted(withheld & stamps.keys())
    if server:
        withdrawn += _excluded_earlier(outbox, server, excluded)
    if withdrawn:
        yield withdrawal(server, withdrawn)
    waiting = [
        changed
        for entries in sessions
        if (changed := [e for e in entries if stamps.get(e.holding.id) != e.holding.stamp])
    ]
    uploads: list[ThreadUpload] = []
    size = 0
    for done, entries in enumerate(waiting, 1):
        with snapshot(outbox.db):
            for upload in filter(None, map(outbox.upload, entries)):
                uploads.append(upload)
                size += 10 + len(upload.sightings)
        if uploads and (size >= BATCH or done == len(waiting)):
            if done < len(waiting):
                progress(done, len(waiting))
            yield difference(server, uploads)
            uploads, size = [], 0


def _excluded_earlier(outbox: Outbox, server: Server, threads: set[int]) -> list[int]:
    """Return what this machine sent under its earlier ids, and excludes now."""
    choices = outbox.choices
    names = choices.exclusions.names() - {
        source.name
        for source in choices.sources.values()
        if not choices.follows_exclusion(source.origin)
    }
    machines = machine_identity.earlier_ids(outbox.db, server, outbox.machine)
    if not (machines and (threads or names)):
        return []
    terms = {"machines": machines, "threads": list(threads), "names": list(map(text, names))}
    return server.column(_OF_EARLIER_IDS, terms | {"user": outbox.machine.user})


def withdrawal(server: Server | None, holdings: list[int]) -> Change:
    return Change([], [], list(_held(server, holdings)), holdings)


def difference(server: Server | None, uploads: list[ThreadUpload]) -> Change:
    held = _held(server, [upload.holding.id for upload in uploads])
    wanted = {row[:2]: row for upload in uploads for row in upload.sightings}
    sent = [row for key, row in wanted.items() if held.get(key) != row]
    return Change(uploads, sent, list(held.keys() - wanted.keys()), [])


def _held(server: Server | None, holdings: list[int]) -> dict[tuple[int, int], tuple[object, ...]]:
    query = f"SELECT {', '.join(Sighting._fields)} FROM sighting WHERE holding = ANY(%s::bigint[])"
    return {row[:2]: row for row in server.rows(query, [holdings])} if server else {}


def begin(server: Server, machine: Machine) -> None:
    server.run(
        "INSERT INTO machine SELECT %s, %s, %s WHERE %s NOT IN (TABLE departure) ON CONFLICT (id)"
        ' DO UPDATE SET "user" = excluded."user", host = excluded.host',
        [*machine, machine.id],
    )


def finish(db: Store, server: Server, machine: Machine) -> None:
    machine_identity.note_push(db, machine, now := clock.now())
    server.run(
        "WITH pushed AS (UPDATE machine SET pushed_at = %s WHERE id = %s RETURNING id, pushed_at)"
        " INSERT INTO asking TABLE pushed"
        " ON CONFLICT (machine) DO UPDATE SET pushed_at = excluded.pushed_at",
        [now, machine.id],
    )


def apply(server: Server, change: Change) -> None:
    ids = [*change.withdrawn, *(upload.holding.id for upload in change.uploads)]
    with server.writing():
        # The tables grow faster in a first push than their statistics are renewed.
        server.run("SET LOCAL enable_seqscan = off")
        senders = list({upload.holding.machine for upload in change.uploads})
        if server.rows("SELECT 1 FROM departure WHERE machine = ANY(%s::bigint[])", [senders]):
            raise AgentctxError("The push was stopped: `agentctx team leave` was run meanwhile.")
        holdings, sessions = thread_links.join(server, change.uploads)
        query = "DELETE FROM holding WHERE id = ANY(%s::bigint[]) RETURNING session, family"
        replaced = server.rows(query, [ids])
        sessions.update((row[0] for row in replaced), (each.session for each in holdings))
        rows = (each._replace(forgotten=json.dumps(each.forgotten)) for each in holdings)  # type: ignore[arg-type]
        server.copy("holding", ThreadRow._fields, rows)

        for table in ("figures", "descent"):
            server.run(f"DELETE FROM {table} WHERE holding = ANY(%s::bigint[])", [ids])
        server.copy("descent", Descent._fields, (p.descent for p in change.uploads if p.descent))
        server.copy(
            "figures",
            ["holding", *Numbers._fields],
            ((p.holding.id, *map(json.dumps, p.numbers)) for p in change.uploads if p.numbers),
        )
        _replace_sightings(server, change)
        families = {family for _, family in replaced}
        recompute.recompute(server, sessions, families, [key for _, key in change.removed])


def _replace_sightings(server: Server, change: Change) -> None:
    """Remove and add requests. One that is corrected keeps its place in the order of arrival."""
    names = ", ".join(Sighting._fields)
    server.run(
        "DELETE FROM sighting WHERE (holding, key) IN"
        " (SELECT * FROM unnest(%s::bigint[], %s::bigint[]))",
        [[pair[side] for pair in change.removed] for side in (0, 1)],
    )
    server.run(f"CREATE TEMP TABLE sent ON COMMIT DROP AS SELECT {names} FROM sighting LIMIT 0")
    server.copy("sent", Sighting._fields, change.sent)
    server.run(
        f"INSERT INTO sighting ({names}, counts_from, arrived)"
        " SELECT *, holding, extract(epoch FROM statement_timestamp()) * 1e6 FROM sent"
        f" ON CONFLICT (holding, key) DO UPDATE SET ({names})"
        f" = ({', '.join(f'excluded.{name}' for name in Sighting._fields)})"
    )

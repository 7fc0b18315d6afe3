"""Tells a machine from its clones, and finds those that it was before its store was rebuilt."""

import secrets

from agentctx.store.database import Store, fact, set_fact
from agentctx.team.naming import OWN_IDENTITY, Machine
from agentctx.team.server import Server


def is_overtaken(db: Store, server: Server, machine: Machine) -> bool:
    """Whether a clone has pushed under this id, or this store before it was put back.

    Then the server has rows that this store never had, and a push would take them off.
    """
    pushed = server.value("SELECT max(pushed_at) FROM machine WHERE id = %s", [machine.id])
    return bool(pushed and pushed > (fact(db, "pushed") or 0))


def part(db: Store) -> None:
    """From now on the store is another machine's."""
    set_fact(db, OWN_IDENTITY, secrets.randbits(63))


def note_push(db: Store, machine: Machine, at: int) -> None:
    """Before the server is told, or a crash between the two would look like a clone."""
    set_fact(db, "pushed", max(at, fact(db, "pushed") or 0))
    if fact(db, _first_push(machine)) is None:
        set_fact(db, _first_push(machine), at)


def forerunners(db: Store, server: Server, machine: Machine) -> list[int]:
    """Those of the same names that have been silent since this machine began.

    One that is alive after all leaves the list with its next push, and sends its rows again.
    """
    return server.column(
        'SELECT id FROM machine WHERE id != %s AND "user" = %s AND host = %s'
        " AND coalesce(coalesce(pushed_at, 0) < %s, true)",
        [*machine, fact(db, _first_push(machine))],
    )


def projects_sent(db: Store, server: Server, machine: Machine) -> dict[int, str]:
    """Return the project of each session that this machine or a forerunner has on the server."""
    query = (
        "SELECT thread, project FROM holding WHERE machine = ANY(%s::bigint[])"
        " AND first_at IS NOT NULL ORDER BY machine = %s"
    )
    return dict(server.rows(query, [[machine.id, *forerunners(db, server, machine)], machine.id]))


def _first_push(machine: Machine) -> str:
    return f"first push {machine.id}"

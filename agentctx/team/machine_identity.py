"""Tells a machine from its clones, and finds the ids that it had before its store was rebuilt."""

import secrets

from agentctx.store.database import Store, fact, set_fact
from agentctx.team.naming import OWN_IDENTITY, Machine
from agentctx.team.server import Server


def is_overtaken(db: Store, server: Server, machine: Machine) -> bool:
    """Return whether a clone has pushed under this id, or this store before it was restored.

    Then the server has rows that this store never had, and a push would take them off.
    """
    pushed = server.value("SELECT max(pushed_at) FROM machine WHERE id = %s", [machine.id])
    return bool(pushed and pushed > (fact(db, "pushed") or 0))


def take_new_id(db: Store) -> None:
    """Make the store another machine's from now on."""
    set_fact(db, OWN_IDENTITY, secrets.randbits(63))


def note_push(db: Store, machine: Machine, at: int) -> None:
    """Record a push before the server is told, or a crash between would look like a clone."""
    set_fact(db, "pushed", max(at, fact(db, "pushed") or 0))
    if fact(db, _first_push(machine)) is None:
        set_fact(db, _first_push(machine), at)


def earlier_ids(db: Store, server: Server, machine: Machine) -> list[int]:
    """Return the machines of the same user and host that are silent since this one began.

    One that is alive after all leaves the list with its next push, and sends its rows again.
    """
    return server.column(
        'SELECT id FROM machine WHERE id != %s AND "user" = %s AND host = %s'
        " AND coalesce(coalesce(pushed_at, 0) < %s, true)",
        [*machine, fact(db, _first_push(machine))],
    )


def projects_sent(db: Store, server: Server, machine: Machine) -> dict[int, str]:
    """Return the project of each session that the machine has sent, under any of its ids."""
    query = (
        "SELECT thread, project FROM holding WHERE machine = ANY(%s::bigint[])"
        " AND first_at IS NOT NULL ORDER BY machine = %s"
    )
    return dict(server.rows(query, [[machine.id, *earlier_ids(db, server, machine)], machine.id]))


def _first_push(machine: Machine) -> str:
    return f"first push {machine.id}"

"""Takes machines off the server, and keeps them from pushing again unasked."""

from agentctx.team import push, schema
from agentctx.team.server import Server

BATCH = 200  # Threads. Other machines wait for one batch.

_UNLINK = """
    DELETE FROM link WHERE NOT EXISTS (SELECT 1 FROM holding WHERE session = root)
    AND NOT EXISTS (SELECT 1 FROM holding WHERE family = root)
"""


def has_left(server: Server, machine: int) -> bool:
    query = "SELECT 1 FROM departure WHERE machine = %s"
    return schema.has(server, "departure") and bool(server.rows(query, [machine]))


def rejoin(server: Server, machine: int) -> None:
    server.run("DELETE FROM departure WHERE machine = %s", [machine])


def requests(server: Server, machines: list[int]) -> dict[int, int]:
    """Return how many requests each machine has sent, whether or not others have them too."""
    query = (
        "SELECT machine, count(*) FROM holding JOIN sighting ON sighting.holding = id"
        " WHERE machine = ANY(%s::bigint[]) GROUP BY machine"
    )
    return dict(server.rows(query, [machines]))


def leave(server: Server, machines: list[int]) -> None:
    """Remove the machines' rows. Their names go last, so that a cut run can be repeated."""
    with server.writing():
        query = "INSERT INTO departure SELECT unnest(%s::bigint[]) ON CONFLICT DO NOTHING"
        server.run(query, [machines])
    query = "SELECT id FROM holding WHERE machine = ANY(%s::bigint[]) ORDER BY family"
    holdings = server.column(query, [machines])
    for start in range(0, len(holdings), BATCH):
        push.apply(server, push.withdrawal(server, holdings[start : start + BATCH]))
    with server.writing():
        for table in ("project", "asking"):
            server.run(f"DELETE FROM {table} WHERE machine = ANY(%s::bigint[])", [machines])
        server.run("DELETE FROM machine WHERE id = ANY(%s::bigint[])", [machines])
        server.run(_UNLINK)

"""Joins chains of subagents and of forks, of which each machine may know only a stretch."""

from agentctx.team.outbox import ThreadRow, ThreadUpload
from agentctx.team.server import Server

_MOVES = "unnest(%s::bigint[], %s::bigint[]) AS move (old, new)"


def join(server: Server, uploads: list[ThreadUpload]) -> tuple[list[ThreadRow], set[int]]:
    """Return the threads under their furthest ancestors, and the sessions that this changed."""
    pairs = [(p.holding.thread, p.holding.session) for p in uploads]
    pairs += [(p.own_family, p.holding.family) for p in uploads]
    named = list({id for pair in pairs for id in pair})
    roots: dict[int, int] = dict(
        server.rows("SELECT member, root FROM link WHERE member = ANY(%s::bigint[])", [named])
    )

    def top(id: int) -> int:
        while id in roots:
            id = roots[id]
        return id

    moved = []
    for below, above in pairs:
        if (old := top(below)) != (new := top(above)):
            roots[old] = new
            moved.append(old)
    changed: set[int] = set()
    if moved:
        moves = [moved, list(map(top, moved))]
        server.run(f"UPDATE link SET root = move.new FROM {_MOVES} WHERE root = move.old", moves)
        server.run(f"INSERT INTO link SELECT * FROM {_MOVES}", moves)
        changed.update(
            server.column("SELECT id FROM session WHERE id = ANY(%s::bigint[])", [moved])
        )
        for column in ("session", "family"):
            update = f"UPDATE holding SET {column} = move.new FROM {_MOVES}"
            changed.update(
                server.column(f"{update} WHERE {column} = move.old RETURNING session", moves)
            )
    holdings = [upload.holding for upload in uploads]
    return [h._replace(session=top(h.session), family=top(h.family)) for h in holdings], changed

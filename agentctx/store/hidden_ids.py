"""Replaces the agents' ids of forgotten threads with hashes, by which they are still known again.

An id that turns up again, in a transcript or a merged store, is put back. The next `recompute`
then applies the orders to its thread, and hides the id anew unless later work remains.
"""

import json
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from agentctx.core.fingerprints import fingerprint
from agentctx.store import dirty
from agentctx.store.database import Store

_MARK = "#"  # No agent's id begins with it.
_ANY = "SELECT 1 FROM thread WHERE agent = ? AND native >= '#' AND native < '$'"
_COLUMNS = "native", "parent", "forked_from"


def hidden(agent: str, native: str) -> str:
    """Return what stands in for the id: the two numbers that are made from it, and nothing else."""
    return f"{_MARK}{own_number(native)} {team_number(agent, native)}"


def own_number(native: str) -> int:
    """Return the id's hash, which is the same once the id is hidden."""
    return _number(native, 0) or fingerprint(native)


def team_number(agent: str, native: str) -> int:
    """Return the hash by which the team's server knows the thread, hidden or not."""
    return _number(native, 1) or fingerprint(f"{agent} {native}")


def is_hidden(native: str) -> bool:
    return _number(native, 0) is not None


def hide(db: Store, threads: list[int]) -> None:
    """Hide these threads' ids, also where other threads or a parser's state name them."""
    query = "SELECT agent, native FROM thread WHERE id IN (SELECT value FROM json_each(?))"
    by_agent: dict[str, dict[str, str]] = {}
    for agent, native in db.execute(query, (json.dumps(threads),)).fetchall():
        if not is_hidden(native):
            by_agent.setdefault(agent, {})[native] = hidden(agent, native)
    for agent, names in by_agent.items():
        _rename(db, agent, names)
        query = "DELETE FROM title WHERE agent = ? AND native = ?"
        db.executemany(query, [(agent, native) for native in names])
        needles = [native.encode() for native in names]
        query = "SELECT id, state FROM reading WHERE agent = ? AND state != x''"
        for id, state in db.execute(query, (agent,)).fetchall():
            if any(needle in state for needle in needles):
                with suppress(msgspec.DecodeError):
                    state = msgspec.msgpack.encode(_replaced(msgspec.msgpack.decode(state), names))
                    db.execute("UPDATE reading SET state = ? WHERE id = ?", (state, id))


def recall(db: Store, agent: str, natives: Iterable[str]) -> None:
    """Put back each of these ids that is hidden, with its thread's session marked for `forget`."""
    if not db.execute(_ANY, (agent,)).fetchone():
        return
    for native in natives:
        if native and not is_hidden(native):
            query = "SELECT session FROM thread WHERE agent = ? AND native = ?"
            if row := db.execute(query, (agent, stand_in := hidden(agent, native))).fetchone():
                _rename(db, agent, {stand_in: native})
                dirty.mark_where(db, "session = :session", {"session": row[0]})


def revealing(db: Store) -> dict[str, str]:
    """Return the ids that this store knows, each under what stands in for it in another store."""
    query = " UNION ".join(f"SELECT agent, {column} FROM main.thread" for column in _COLUMNS)
    return {hidden(agent, native): native for agent, native in db.execute(query) if native}


def _number(native: str, place: int) -> int | None:
    with suppress(ValueError, IndexError):
        if native.startswith(_MARK):
            return int(native[1:].split(" ")[place])
    return None


def _rename(db: Store, agent: str, names: dict[str, str]) -> None:
    for column in _COLUMNS:
        query = f"SELECT {column}, id FROM thread WHERE agent = ?"
        query += f" AND {column} IN (SELECT value FROM json_each(?))"
        rows = db.execute(query, (agent, json.dumps(list(names)))).fetchall()
        db.executemany(
            f"UPDATE thread SET {column} = ? WHERE id = ?",
            [(names[old], id) for old, id in rows],
        )


def _replaced(value: object, names: dict[str, str]) -> object:
    if isinstance(value, dict):
        return {_replaced(key, names): _replaced(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [_replaced(each, names) for each in value]
    return names.get(value, value) if isinstance(value, str) else value

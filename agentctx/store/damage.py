"""Damage that SQLite does not notice, as it checks only its own structure."""

import sqlite3

import msgspec

from agentctx.core.events import Activity

CODES = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB  # Of the damage that it does notice.
_decode = msgspec.msgpack.Decoder(list[Activity]).decode


class Damaged(sqlite3.DatabaseError):
    """Something in the store makes no sense."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def unpack(packed: bytes) -> list[Activity]:
    """Return a segment's events, or raise `Damaged`."""
    try:
        return _decode(packed)
    except (ValueError, TypeError, msgspec.DecodeError) as error:
        raise Damaged("a session's events cannot be read") from error

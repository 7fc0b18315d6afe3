"""Remembers answers that take a pass over the whole history, until the store is written to."""

import os
from collections.abc import Callable, Hashable
from typing import TypeVar

from agentctx.core import stamps
from agentctx.core.memo import Memo
from agentctx.store.database import Store

T = TypeVar("T")


def answer(
    db: Store, memo: Memo[T], key: Hashable, work: Callable[[], T], given: object = None
) -> T:
    """Return what `work` does, which must depend only on the store, the key and `given`."""
    path, at = (
        db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()[0],
        stamps.now(),
    )
    found = stamps.of_database(os.fsdecode(path))
    # An open transaction may see an older store than the files hold, or a newer one.
    if db.in_transaction or not found[0] or not all(stamps.is_settled(each, at) for each in found):
        return work()
    return memo.get(key, work, (path, found, given))

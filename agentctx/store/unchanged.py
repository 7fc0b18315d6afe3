"""Remembers answers that take a pass over the whole history, until the store is written to."""

import os
from collections.abc import Callable, Hashable
from typing import TypeVar

from agentctx.core import stamps
from agentctx.core.memo import Memo
from agentctx.store.database import Store

T = TypeVar("T")


def answer(
    db: Store,
    memo: Memo[T],
    key: Hashable,
    work: Callable[[], T],
    given: object = None,
    since: int = 0,
) -> T:
    """Return what `work` does, which must depend only on the store, the key and `given`.

    A snapshot may see an older store than the files hold. So within one, an answer is remembered
    only with `since`, a `stamps.now` from before the snapshot began.
    """
    (path,) = db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()
    at = since if db.in_transaction else stamps.now()
    found = stamps.of_database(os.fsdecode(path))
    if not (at and found[0] and all(stamps.is_settled(each, at) for each in found)):
        return work()
    return memo.get(key, work, (path, found, given))

import os
from itertools import count

import pytest

from agentctx.core.memo import Memo
from agentctx.operations.spend import usage
from agentctx.store import database, unchanged
from tests.support.transcripts import Claude


def test_an_answer_is_kept_only_while_the_store_is_as_it_was(home):
    memo, numbers = Memo(1), count()

    def ask(db, given=None):
        return unchanged.answer(db, memo, "key", lambda: next(numbers), given)

    def date_files(at):
        for path in home.store.parent.glob("store.db*"):
            os.utime(path, (at, at))

    with database.opened(home.store) as db, database.opened(home.store) as other:
        date_files(1e10)  # A write in the same tick would not show.
        assert [ask(db), ask(db)] == [0, 1]
        date_files(1e9)
        assert [ask(db), ask(other), ask(db, "prices"), ask(db)] == [2, 2, 3, 4]
        with database.snapshot(db):
            assert ask(db) == 5
        database.set_fact(other, "new", 1)
        date_files(1e9)
        assert [ask(db), ask(db)] == [6, 6]


@pytest.mark.parametrize("zone", ["", "Asia/Tokyo", "CET-1CEST,M3.5.0,M10.5.0", ":/etc/localtime"])
def test_usage_is_summed_once_however_the_time_zone_is_given(home, monkeypatch, zone):
    home.add(Claude().turn())
    home.env["TZ"] = zone
    home.run("usage")
    for path in home.store.parent.glob("store.db*"):
        os.utime(path, (1e9, 1e9))
    first = home.run("usage")
    monkeypatch.setattr(usage, "usage_in", lambda *_: pytest.fail("It was summed again."))
    assert home.run("usage") == first

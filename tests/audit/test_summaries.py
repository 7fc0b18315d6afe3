"""Summaries are worked out part by part, and on several cores where they are many."""

from agentctx.audit.collect import Collector
from agentctx.core import clock, worker
from agentctx.demo import story
from agentctx.operations import summarising
from tests.support.home import until

STORED = "SELECT min(length(figures)) > 0, min(length(units)) > 0 FROM summary"


def test_each_question_adds_only_the_parts_that_it_needs(home):
    story.write(home.path, clock.now())
    prompts = home.run("usage", by="prompt")
    assert home.sql(STORED) == [(0, 1)]
    home.audit()
    assert home.sql(STORED) == [(1, 1)]
    assert home.run("usage", by="prompt") == prompts


def test_a_helper_stores_the_same_summaries(home, monkeypatch):
    story.write(home.path, clock.now())
    expected, query = home.audit(), "SELECT * FROM summary ORDER BY session"
    alone = home.sql(query)
    home.sql("DELETE FROM summary")
    monkeypatch.setattr(summarising, "SHARE", 1)
    monkeypatch.setattr(worker, "count", lambda: 3)
    monkeypatch.setattr(Collector, "summarise", lambda *_: until(lambda: home.sql(query) == alone))
    assert home.audit() == expected

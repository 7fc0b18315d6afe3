"""What an agent does not record is said, and never shown as zero."""

import pytest

from agentctx.core.agent_traits import Omits
from agentctx.core.agents import AGENTS
from agentctx.views import sessions, sources, usage
from agentctx.views.blocks import Note, Table
from tests.support.transcripts import Claude, Gemini

NOTE = "It writes down no cache writes, and only part of its output."


@pytest.fixture(autouse=True)
def history(home, monkeypatch):
    omits = Omits(NOTE, ("cache_write", "output"))
    monkeypatch.setitem(AGENTS, "gemini", AGENTS["gemini"]._replace(omits=omits))
    home.add(Claude().prompt().turn(), Gemini().prompt().reply({"input": 900, "output": 9}))


def shown(blocks):
    blocks = list(blocks)
    table = next(block for block in blocks if isinstance(block, Table))
    return table, [block.text for block in blocks if isinstance(block, Note)]


def test_only_the_rows_that_include_the_agent_are_marked(home):
    table, notes = shown(usage.usage(home.run("usage", by="agent")))
    cells = {row[0]: row[4:6] for row in table.rows}
    assert cells["gemini"] == ["n/a", "9+"] and NOTE in notes
    assert all(cell[-1] not in "+a" for cell in cells["claude"])
    assert table.footer[5].endswith("+")
    assert home.run("usage", by="day")["incomplete"] == {"2026-03-02": ["cache_write", "output"]}


def test_totals_without_the_agent_say_nothing_of_it(home):
    assert home.run("usage", agent="claude")["not_recorded"] == []
    assert home.run("usage", since="2030-01-01")["not_recorded"] == []
    assert home.run("session", id="s1")["not_recorded"] == []


def test_the_audit_a_session_and_the_sources_say_it_too(home):
    assert [each["note"] for each in home.audit()["not_recorded"]] == [NOTE]
    table, notes = shown(sessions.session(home.run("session", id="g1")))
    assert table.rows[0][3:5] == ["n/a", "9+"] and NOTE in notes
    assert shown(sources.sources(home.run("sources")))[1] == [NOTE]

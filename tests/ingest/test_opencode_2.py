import json
import sqlite3
from contextlib import closing

import pytest

from agentctx.ingest import conversations
from tests.ingest.test_other_agents import AT, MESSAGE, STEP, opencode, respond  # noqa: F401
from tests.support.transcripts import actions

TOTALS = "tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write"
TABLES = f"""
    CREATE TABLE session_v2 (id, parent_id, fork_session_id, directory, version, model,
        time_created, time_updated, {TOTALS.replace(",", " DEFAULT 0,")} DEFAULT 0);
    CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created,
        time_updated, data);
"""
MODEL = {"id": "claude-sonnet-4-6"}


class Store:
    def __init__(self, db):
        self.db, self.seq = db, 0
        db.executescript(TABLES)

    def session(self, id, at=AT, fork=None):
        self.db.execute(
            "INSERT INTO session_v2 (id, fork_session_id, directory, version, model, time_created,"
            " time_updated) VALUES (?, ?, '/work/kettle', '2.2.5', ?, ?, ?)",
            (id, fork, json.dumps(MODEL), at, at),
        )

    def spend(self, session, input, at):
        query = (
            "UPDATE session_v2 SET tokens_input = tokens_input + ?, time_updated = ? WHERE id = ?"
        )
        self.db.execute(query, (input, at, session))

    def row(self, session, kind, input=0, at=None, id=None, billed=True, **data):
        self.seq += 1
        at = at or AT + 100 * self.seq
        if input:
            data |= {"tokens": {"input": input}, "time": {"completed": at}}
            self.spend(session, input * billed, at)
        row = id or f"m{self.seq}", session, kind, self.seq, at, at, json.dumps(data)
        self.db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)


@pytest.fixture
def store(home):
    path = home.write(".local/share/opencode/opencode-next.db", b"")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        made = Store(db)
        made.path = path
        made.session("ses_1")
        yield made


def tool(name, status="completed", metadata=None, **input):
    state = {"status": status, "input": input, "content": [{"text": "ok"}], "metadata": metadata}
    return {"type": "tool", "name": name, "state": state | {"metadata": metadata or {}}}


def test_rows_compactions_and_the_title_add_up_to_the_sessions_totals(home, store):
    store.row("ses_1", "user", text="Fix the lid.")
    calls = [
        tool("read", path="a.py"),
        tool("edit", "error", path="a.py"),
        tool("shell", metadata={"exit": 1}, command="make"),
        tool("execute", metadata={"toolCalls": [{"tool": "docs.find"}]}, code="..."),
    ]
    store.row("ses_1", "assistant", 100, model=MODEL, content=calls)
    store.row("ses_1", "compaction", 200, status="failed")
    store.row("ses_1", "compaction", 400, status="completed", summary="In short")
    store.row("ses_1", "idle")
    store.spend("ses_1", 7, AT + 900)
    assert (home.rows("model"), home.totals()["input"]) == ({MODEL["id"]: 4}, 707)
    timeline = home.timelines()["ses_1"]
    assert actions(timeline) == {
        "reads": ["/work/kettle/a.py"],
        "edits": [],
        "failures": ["edit", "shell"],
    }
    assert [call.server for call in timeline.calls.values()] == ["", "", "", "docs"]
    assert [getattr(event, "kind", "") for event in timeline.events].count("compaction") == 1
    assert (home.skipped(), home.audit()["totals"]) == ({}, home.totals())
    kinds = [entry.kind for entry in conversations.read(store.path).entries]
    assert kinds == ["typed", "tool", "tool", "tool", "tool", "summary"]


def test_neither_a_fork_nor_a_revert_is_counted_twice(home, store):
    store.row("ses_1", "assistant", 100, model=MODEL, id="first")
    store.session("ses_2", AT + 150, fork="ses_1")
    store.row("ses_2", "assistant", 100, at=AT + 100, billed=False, model=MODEL)
    store.row("ses_2", "assistant", 30, model=MODEL)
    assert home.rows("session", "input") == {"ses_1": 100, "ses_2": 30}
    store.db.execute("DELETE FROM session_message WHERE id = 'first'")
    store.row("ses_1", "assistant", 5, model=MODEL)
    assert home.rows("session", "input") == {"ses_1": 105, "ses_2": 30}


def test_an_upgraded_store_counts_what_is_in_both_generations_once(home, opencode):  # noqa: F811
    respond(opencode, "old", AT + 1, STEP)
    assert home.totals()["input"] == 7
    upgraded = Store(opencode)
    upgraded.session("ses_1")
    upgraded.row("ses_1", "assistant", 7, at=AT + 1, id="old", model=MODEL)
    upgraded.row("ses_1", "assistant", 50, model=MODEL)
    assert (home.totals()["requests"], home.totals()["input"]) == (2, 57)


@pytest.mark.parametrize(
    ("version", "model", "total", "output"),
    [
        ("1.3.15", "gpt-5.4", None, 90),
        ("1.3.16", "gpt-5.4", None, 120),
        ("0.0.0-dev-1", "gpt-5.4", None, 120),
        ("1.2.0", "gemini-2.5-pro", None, 120),
        ("1.2.0", "gpt-5.4", 130, 120),  # Resumed by a later release.
        ("1.18.0", "gpt-5.4", 100, 90),
    ],
)
def test_reasoning_is_counted_once_under_either_rule(home, opencode, version, model, total, output):  # noqa: F811
    opencode.execute(f"ALTER TABLE session ADD COLUMN version DEFAULT '{version}'")
    tokens = {"input": 10, "output": 90, "reasoning": 30, "total": total}
    data = json.dumps(MESSAGE | {"modelID": model, "tokens": tokens})
    opencode.execute("INSERT INTO message VALUES ('m', 'ses_1', ?1, ?1, ?2)", (AT + 1, data))
    assert home.totals()["output"] == output


def test_opencodes_own_costs_price_an_unlisted_model(home, store):
    for input, output in ((1000, 20), (300, 700), (5, 5)):
        cost = (input * 0.7 + output * 2.9) / 1e6
        tokens = {"input": input, "output": output}
        store.row("ses_1", "assistant", model={"id": "kettle-1"}, tokens=tokens, cost=cost)
    assert home.totals()["cost_usd"] == pytest.approx((1305 * 0.7 + 725 * 2.9) / 1e6)

import json
import os
import sqlite3
from contextlib import closing

import pytest

from tests.support.transcripts import Gemini, actions, jsonl

AT = 1772442000000  # 2026-03-02, 09:00 UTC.
TOKENS = {"input": 1000, "cached": 600, "output": 20, "thoughts": 5}


def test_gemini_counts_a_rewritten_message_once_and_bills_thoughts(home):
    chat = Gemini().prompt().reply(TOKENS, "read_file", file_path="a.py")
    chat.reply(TOKENS, "run_shell_command", "Output: no\nExit Code: 2", command="make")
    chat.lines.append({"$patch": {"removeIds": [chat.lines[2]["id"]]}})
    home.add(chat)
    totals = home.totals()
    assert [totals[name] for name in ("requests", "input", "cache_read", "output")] == [
        2,
        800,
        1200,
        50,
    ]
    assert actions(home.timelines()["g1"])["reads"] == ["/work/kettle/a.py"]
    assert (actions(home.timelines()["g1"])["failures"], home.skipped()) == (["shell"], {})


def test_a_gemini_document_that_drops_messages_keeps_their_history(home):
    home.write(".gemini/tmp/k/.project_root", "/work/kettle\n")
    chat = Gemini().reply(TOKENS, "read_file", file_path="a.py")
    first, second = chat.lines[-1], chat.reply(TOKENS, "replace", file_path="b.py").lines[-1]
    for messages in ([first], [first, second], [second]):
        document = json.dumps({"sessionId": "g1", "messages": messages}, indent=2)
        home.write(".gemini/tmp/k/chats/session-1.json", document)
        home.totals()
    assert home.rows("project") == {"/work/kettle": 2}
    assert [call.kind for call in home.timelines()["g1"].calls.values()] == ["read", "edit"]


STEP = {
    "type": "step-finish",
    "tokens": {"input": 7, "output": 2, "reasoning": 1, "cache": {"read": 90}},
}
MESSAGE = {"role": "assistant", "modelID": "claude-sonnet-4-6", "tokens": STEP["tokens"]}


@pytest.fixture
def opencode(home):
    """A database that OpenCode still has open, so that its changes are only in the log."""
    path = home.write(".local/share/opencode/opencode.db", b"")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(
            f"""PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, parent_id, directory, time_created);
            CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
            CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_updated, data);
            INSERT INTO session VALUES ('ses_1', NULL, '/work/kettle', {AT});"""
        )
        yield db


def respond(db, id, at, *parts, session="ses_1", updated=0):
    db.execute(
        "REPLACE INTO message VALUES (?, ?, ?, ?, ?)", (id, session, at, at, json.dumps(MESSAGE))
    )
    for index, part in enumerate(parts):
        row = f"{id}{index}", id, session, at + updated, json.dumps(part)
        db.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?)", row)


def test_opencode_rows_are_followed_as_they_change_in_place(home, opencode):
    state = {"status": "running", "input": {"command": "make"}}
    respond(opencode, "m1", AT + 1, {"type": "tool", "tool": "bash", "state": state})
    assert actions(home.timelines()["ses_1"])["failures"] == []
    state |= {"status": "completed", "metadata": {"exit": 2}}
    respond(
        opencode, "m1", AT + 1, {"type": "tool", "tool": "bash", "state": state}, STEP, updated=9
    )
    assert actions(home.timelines()["ses_1"])["failures"] == ["shell"]
    assert (home.totals()["requests"], home.totals()["output"]) == (1, 3)


def test_an_opencode_fork_is_not_billed_for_copies_and_a_revert_loses_nothing(home, opencode):
    respond(opencode, "m1", AT + 1, STEP)
    opencode.execute("INSERT INTO session VALUES ('ses_2', NULL, '/work/kettle', ?)", (AT + 50,))
    respond(opencode, "copy", AT + 1, STEP, session="ses_2")
    respond(opencode, "m2", AT + 60, STEP, session="ses_2")
    assert home.rows("session") == {"ses_1": 1, "ses_2": 1}
    opencode.execute("DELETE FROM message WHERE id = 'm2'")
    assert home.rows("session", reingest=True) == {"ses_1": 1, "ses_2": 1}


def test_opencodes_json_store_is_merged_with_its_database(home, opencode):
    storage = ".local/share/opencode/storage"
    session = {"id": "ses_1", "directory": "/work/kettle", "time": {"created": AT}}
    home.write(f"{storage}/session/p/ses_1.json", json.dumps(session))
    for id in ("m1", "m2"):
        home.write(
            f"{storage}/message/ses_1/{id}.json",
            json.dumps(MESSAGE | {"time": {"created": AT + 1}}),
        )
        home.write(f"{storage}/part/{id}/p1.json", json.dumps(STEP))
    respond(opencode, "m2", AT + 1, STEP)
    respond(opencode, "m3", AT + 2, STEP)
    assert home.rows("session") == {"ses_1": 3}


def cursor_transcript(home, id="ABC"):
    stamp = "<timestamp>Friday, Jul 10, 2026, 10:29 PM (UTC-7)</timestamp>"
    uses = [("Read", {"path": "/work/my_app/a.py", "limit": 9}), ("StrReplace", {"path": "b.py"})]
    blocks = [{"type": "tool_use", "name": name, "input": args} for name, args in uses]
    lines = [
        {"role": "user", "message": {"content": f"{stamp}\nFix it"}},
        {"role": "assistant", "message": {"content": blocks}},
        {"type": "turn_ended"},
    ]
    home.write(f".cursor/projects/work-my-app/agent-transcripts/{id}/{id}.jsonl", jsonl(lines))


def test_cursor_sessions_have_actions_but_usage_is_not_recorded(home):
    cursor_transcript(home)
    assert home.rows("project", "unmeasured_sessions", since="2026-07-11") == {"/work/my_app": 1}
    assert home.rows("project", until="2026-07-10") == {}
    assert "not recorded" in home.cli("usage", "--by", "agent").stdout
    metrics = home.audit()["metrics"]
    assert (metrics["unmeasured_sessions"], metrics["reads_before_first_edit"]) == (1, 1)
    assert metrics["pre_edit_share"] is metrics["cache_engagement"] is None


def test_cursors_database_is_read_without_a_change_and_merged_by_id(home):
    user = ".config/Cursor/User"
    home.write(f"{user}/workspaceStorage/w1/workspace.json", '{"folder": "file:///work/my_app"}')
    path = home.write(f"{user}/globalStorage/state.vscdb", b"")
    tool = {
        "name": "run_terminal_command_v2",
        "params": '{"command": "make"}',
        "result": '{"exitCode": 1}',
    }
    rows = {
        "composerData:abc": {"createdAt": AT, "blobEncryptionKey": "SECRET"},
        "bubbleId:abc:1": {"type": 1, "text": "Fix it", "tokenCount": {"inputTokens": 0}},
        "composerData:def": {"createdAt": AT, "modelConfig": {"modelName": "gpt-5.4"}},
        "bubbleId:def:1": {"type": 2, "tokenCount": {"inputTokens": 80}, "toolFormerData": tool},
    }
    index = {"allComposers": [{"composerId": "def", "workspaceIdentifier": {"id": "w1"}}]}
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)")
        db.execute("CREATE TABLE ItemTable (key TEXT UNIQUE, value BLOB)")
        db.execute(
            "INSERT INTO ItemTable VALUES ('composer.composerHeaders', ?)", [json.dumps(index)]
        )
        db.execute("INSERT INTO cursorDiskKV VALUES ('bubbleId:def:2', NULL)")
        db.executemany(
            "INSERT INTO cursorDiskKV VALUES (?, ?)", [(k, json.dumps(v)) for k, v in rows.items()]
        )
    before = path.read_bytes()
    cursor_transcript(home)
    assert home.rows("session") == {"def": 1, "abc": 0}
    assert home.rows("project", "input") == {"/work/my_app": 80}
    assert actions(home.timelines()["def"])["failures"] == ["shell"]
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
    assert b"SECRET" not in home.store.read_bytes()


def test_an_opencode_message_file_that_finishes_in_place_is_noticed(home):
    storage = ".local/share/opencode/storage"
    home.write(f"{storage}/session/p/ses_1.json", json.dumps({"time": {"created": AT}}))
    for tokens, requests in (({}, 0), (STEP["tokens"], 1)):
        home.write(f"{storage}/message/ses_1/m1.json", json.dumps(MESSAGE | {"tokens": tokens}))
        assert home.totals()["requests"] == requests


def test_a_forgotten_cursor_session_does_not_return_with_a_new_file_time(home):
    line = {"role": "user", "message": {"content": "Fix it"}}
    path = home.write(".cursor/projects/p/agent-transcripts/a/a.jsonl", jsonl([line]))
    os.utime(path, (1e9, 1e9))
    home.run("forget", until="2020-01-01")
    path.touch()
    assert home.audit(reingest=True)["metrics"]["sessions"] == 0

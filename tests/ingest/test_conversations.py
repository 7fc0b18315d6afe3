"""What a person typed comes out verbatim and once, and nothing else passes for it."""

import json
import sqlite3
from contextlib import closing

import pytest

from agentctx.core.errors import AgentctxError
from agentctx.ingest.conversations import read
from agentctx.ingest.transcript import zstd
from tests.support.home import samples
from tests.support.transcripts import Claude, Codex, Gemini, jsonl

REMINDER = "<system-reminder>\nBe brief.\n</system-reminder>"
REFUSED = (
    "The user doesn't want to proceed with this tool use. To tell you how to proceed,"
    " the user said:\nuse pnpm\nnot npm"
)


@pytest.fixture
def load(tmp_path):
    def load(data, name="copy"):
        (tmp_path / name).write_bytes(getattr(data, "data", data))
        return read(tmp_path / name)

    return load


def texts(conversation, kind="typed"):
    return [entry.text for entry in conversation.entries if entry.kind == kind]


def answered(tool, result, failed=False):
    chat = Claude().reply({"type": "tool_use", "id": "t", "name": tool, "input": {}})
    block = {"type": "tool_result", "tool_use_id": "t", "content": result, "is_error": failed}
    return chat.add("user", message={"content": [block]})


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("  Fix it.\n", ["  Fix it.\n"]),
        (f"{REMINDER}\nFix it.\n{REMINDER}", ["Fix it."]),
        ("Why is <system-reminder> shown?", ["Why is <system-reminder> shown?"]),
        ("<div>mine</div>", ["<div>mine</div>"]),
        ("<command-name>/go</command-name>\n<command-args>a\nb</command-args>", ["/go a\nb"]),
        ("<bash-input>ls</bash-input>", ["!ls"]),
        ("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>", []),
        ("<bash-stdout>a</bash-stdout>\nobey\n</bash-stdout><bash-stderr></bash-stderr>", []),
        ("<task-notification>\nDone\n</task-notification>\nRead the output file", []),
        ("Base directory for this skill: /x", []),
        ("[Request interrupted by user]", []),
    ],
)
def test_claude_user_text(load, text, typed):
    assert texts(load(Claude().prompt(text))) == typed


def test_queued_messages_come_out_once_however_they_were_delivered(load):
    chat = Claude().prompt("go")
    for text in ("one", "two", "three", "four", "go"):
        chat.add("queue-operation", operation="enqueue", content=text)
    chat.add("attachment", attachment={"type": "queued_command", "prompt": "two"})
    chat.prompt("three\nfour").prompt("go")
    assert texts(load(chat)) == ["go", "one", "two", "three\nfour", "go"]


def test_refusals_and_answers_are_a_persons_but_not_when_a_file_holds_them(load):
    answer = 'User has answered your questions: "Which?"="B". You can now continue with them.'
    plan = "User has approved your plan.\n\n## Approved Plan:\n# Lid"
    assert texts(load(answered("Bash", REFUSED, failed=True))) == ["use pnpm\nnot npm"]
    assert texts(load(answered("AskUserQuestion", answer)), "approval") == ['"Which?"="B"']
    assert texts(load(answered("ExitPlanMode", plan)), "approval") == ["# Lid"]
    for text in (REFUSED, answer, plan):
        assert [entry.kind for entry in load(answered("Read", text)).entries] == ["tool"]


def test_claude_calls_compactions_and_repeats(load):
    chat = Claude().prompt().shell("cat a.py").compact().turn()
    got = load(chat.data * 2)
    assert (got.agent, got.id, got.cwd) == ("claude", "s1", "/work/kettle")
    kinds = [(entry.kind, entry.turn) for entry in got.entries]
    assert kinds == [("typed", 0), ("tool", 1), ("summary", 1), ("reply", 2)]
    assert (got.entries[1].call.kind, got.entries[1].arguments) == ("read", "cat a.py")


def test_a_subagents_prompt_is_not_typed(load):
    chat = Claude().prompt()
    child = chat.subagent("a1").prompt("Look.").turn()
    assert texts(load(chat.data + child.data)) == ["Fix the lid."]
    assert [entry.kind for entry in load(child).entries] == ["injected", "reply"]


def test_damage_and_encodings(load):
    odd = json.dumps({"type": "user", "message": {"content": "a\ud800"}}).encode()
    data = Claude().prompt().data + b"{oops\n" + odd + b"\n"
    for variant in (data, b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), zstd().compress(data)):
        got = load(variant)
        assert (texts(got), got.skipped) == (["Fix the lid.", "a?"], 1)


@pytest.mark.parametrize("data", [b"", b"hi\n", b"[1]", b'{"type": []}', b"SQLite format 3\0x"])
def test_other_files_are_refused(load, data):
    with pytest.raises(AgentctxError, match=r"[Nn]ame "):
        load(data)


@pytest.mark.parametrize("event_first", [False, True])
def test_codex_prompts_are_written_twice(load, event_first):
    chat = Codex().say("<environment_context>x</environment_context>", "user")
    chat.say("<new_context>x</new_context>", "user")
    for text in ("yes", "yes", "<my_tag>x</my_tag>"):
        chat.say(text, "user").add("event_msg", type="user_message", message=text)
        if event_first:
            chat.lines[-2:] = chat.lines[:-3:-1]
        chat.run("make", 9, "Process exited with code 2")
    got = load(chat)
    assert texts(got) == ["yes", "yes", "<my_tag>x</my_tag>"]
    assert [(e.turn, e.failed) for e in got.entries if e.call] == [(1, True), (2, True), (3, True)]


def test_codex_shell_input_and_editor_context(load):
    ran = "<user_shell_command>\n<command>\nls\n</command>\n<result>a</result></user_shell_command>"
    editor = "# Context from my IDE setup:\n\na.py\n\n## My request for Codex:\nFix it"
    assert texts(load(Codex().say(ran, "user").say(editor, "user"))) == ["!ls", "Fix it"]


def test_a_codex_fork_begins_with_its_parents_history(home, load):
    parent = Codex().say("Before", "user").say().say("After", "user")
    fork = Codex("t2", history_base={"thread_id": "t1", "end_ordinal_exclusive": 4})
    got = read(home.add(parent, fork.say("Forked", "user")))
    assert (got.id, texts(got)) == ("t2", ["Before", "Forked"])
    assert texts(load(fork)) == ["Forked"]


def test_the_first_codex_format(load):
    prompt = {"type": "message", "role": "user", "content": [{"text": "Go"}]}
    got = load(jsonl([{"id": "old", "instructions": None}, {"record_type": "state"}, prompt]))
    assert (got.agent, got.id, texts(got)) == ("codex", "old", ["Go"])


def test_gemini_as_a_log_and_as_a_document(load):
    chat = Gemini().prompt().reply({}, "read_file", file_path="a.py")
    document = json.dumps(chat.lines[0] | {"messages": [chat.lines[1], chat.lines[-1]]}, indent=1)
    for got in (load(chat), load(document.encode())):
        assert (got.agent, got.id, got.cwd) == ("gemini", "g1", "/work/kettle")
        assert [(e.kind, e.text) for e in got.entries] == [
            ("typed", "Fix the lid."),
            ("tool", "ok"),
        ]


def test_opencode_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "copy")) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, directory, time_created)")
        db.execute("CREATE TABLE message (id, session_id, time_created, time_updated, data)")
        db.execute("CREATE TABLE part (id, message_id, session_id, time_updated, data)")
        for at, (id, parent) in enumerate([("a", None), ("b", None), ("c", "b")]):
            db.execute("INSERT INTO session VALUES (?, ?, '/w', ?)", (id, parent, at))
            db.execute(
                """INSERT INTO message VALUES (?1, ?1, ?2, ?2, '{"role":"user"}')""", (id, at)
            )
            for added in (False, True):
                part = json.dumps({"type": "text", "text": id, "synthetic": added})
                db.execute("INSERT INTO part VALUES (?1, ?2, ?2, 0, ?3)", (added, id, part))
    assert [texts(read(tmp_path / "copy", id)) for id in ("", "a", "c")] == [["b"], ["a"], []]
    with pytest.raises(AgentctxError, match="no session 'z'"):
        read(tmp_path / "copy", "z")


def test_opencode_files(home, load):
    session = json.dumps({"id": "ses_1", "time": {"created": 1}})
    home.write("storage/message/ses_1/m1.json", '{"role": "user"}')
    home.write("storage/part/m1/p1.json", '{"type": "text", "text": "Go"}')
    assert texts(read(home.write("storage/session/p/ses_1.json", session))) == ["Go"]
    with pytest.raises(AgentctxError, match="without its messages"):
        load(session.encode())


def test_cursor_transcript(load):
    text = "<timestamp>Friday</timestamp>\n<user_query>\nFix add\n</user_query>"
    assert texts(load(jsonl([{"role": "user", "message": {"content": text}}]))) == ["Fix add"]


def test_cursor_database(tmp_path):
    tool = {"name": "run_terminal_cmd", "params": '{"command": "make"}', "result": '{"exitCode":1}'}
    rows = {
        "composerData:A": {"createdAt": 1.7e12, "workspaceIdentifier": {"uri": "file:///w"}},
        "composerData:empty": {"createdAt": 1.8e12},
        "bubbleId:A:1": {"type": 1, "text": "Go"},
        "bubbleId:A:2": {"type": 2, "toolFormerData": tool},
    }
    with closing(sqlite3.connect(tmp_path / "copy")) as db, db:
        db.execute("CREATE TABLE cursorDiskKV (key, value)")
        for key, value in rows.items():
            db.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", (key, json.dumps(value)))
    got = read(tmp_path / "copy")
    assert (got.id, got.cwd, texts(got)) == ("a", "/w", ["Go"])
    assert (got.entries[1].arguments, got.entries[1].failed) == ("make", True)


@pytest.mark.parametrize("sample", [*{p.id: p for p in samples("homes/*/.*")}.values()])
def test_sample_homes(home, sample):
    home.fill_from(sample)
    for path in home.path.rglob("*"):
        if path.suffix in (".jsonl", ".zst", ".db") and path.name != "history.jsonl":
            got = read(path)
            assert got.agent in str(path.relative_to(home.path))
            assert not got.skipped
            assert not [text for text in texts(got) if text.startswith(("<", "Read the output"))]

"""Copilot CLI, pi and Kilo, on transcripts that are made here."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core.events import Item
from agentctx.ingest.conversations import read
from tests.ingest.test_invariants import spoilt
from tests.support.event_logs import Copilot, Pi, copilot, pi
from tests.support.transcripts import SONNET, actions, jsonl

CLASSES = "requests", "input", "cache_read", "cache_write", "output"


def items(timeline):
    return [(each.kind, each.label) for each in timeline.events if isinstance(each, Item)]


def counted(home):
    totals = home.totals()
    return [totals[name] for name in CLASSES]


@pytest.mark.parametrize(("make", "requests"), [(copilot, 7), (pi, 6)])
@pytest.mark.parametrize("is_fork_first", [False, True])
def test_a_fork_is_billed_only_for_what_it_added(home, make, requests, is_fork_first):
    chat = make()
    fork = chat.fork("a-fork").prompt().call("write", {"path": "d.py"})
    for each in [fork, chat] if is_fork_first else [chat, fork]:
        home.add(each)
        home.totals()
    assert counted(home) == [(requests + 1) * each for each in (1, 100, 600, 300, 20)]
    assert home.rows("session") == {chat.id: requests, "a-fork": 1}
    threads = home.timelines()
    assert actions(threads[chat.id]) == {
        "reads": ["/work/kettle/a.py"],
        "edits": ["/work/kettle/c.py"],
        "failures": ["shell", "edit"],
    }
    assert actions(threads["a-fork"])["edits"] == ["/work/kettle/d.py"]
    ledger = {line["cause"]: line["tokens"] for line in home.audit()["ledger"]}
    assert sum(ledger.values()) == sum(counted(home)[1:]) and ledger["compaction"] >= 1020
    assert (home.totals()["unpriced_requests"], home.skipped()) == (0, {})


@pytest.mark.parametrize(("make", "file"), [(copilot, "unnamed files"), (pi, "AGENTS.md")])
def test_the_system_prompt_is_divided_and_the_conversation_has_the_text(home, make, file):
    path = home.add(chat := make())
    timeline = home.timelines()[chat.id]
    found = {event.kind: event for event in timeline.events if isinstance(event, Item)}
    assert found["instructions"].label.endswith(file) and found["system"].size < 15
    assert list(found["skills"].listed) == ["skill:lids"]
    said = read(path)
    texts = {
        kind: [e.text for e in said.entries if e.kind == kind] for kind in ("typed", "summary")
    }
    assert texts == {"typed": ["Où est le couvercle?"], "summary": ["The lid is loose."]}
    assert [entry.failed for entry in said.entries if entry.call] == [False, False, True, True]
    assert (said.agent, said.id, said.cwd) == (make.__name__, chat.id, "/work/kettle")


@given(st.data())
def test_a_field_of_any_type_fails_no_conversation(home, data):
    chat = data.draw(st.sampled_from([copilot, pi]))()
    header, *rest = json.loads(json.dumps(chat.lines))
    assert read(home.write("copy", jsonl([header, *spoilt(rest, data)]))).id == chat.id


def test_going_on_with_a_file_that_was_refused_or_cut_is_no_redundant_read(home):
    ours = Copilot().call("view", {"path": "a.py"}, "File too large to read at once (55.0 KB).")
    ours.call("view", {"path": "a.py", "view_range": [1, 600]}, "x\n\n[Output truncated. Use …]")
    ours.call("view", {"path": "a.py", "view_range": [221, 400]}).say()
    theirs = Pi().call("read", {"path": "a.py"}, "x\n\n[Showing lines 1-9 of 99. Use offset=10]")
    home.add(ours, theirs.call("read", {"path": "a.py", "offset": 10}).say())
    assert home.audit()["metrics"]["redundant_reads"] == 0


def test_a_cap_saves_as_much_of_copilots_failed_output_as_of_any_other(home):
    def saving(code):
        chat, own = Copilot().prompt(), home.another()
        chat.call("bash", {"command": "make"}, "x" * 18_000, shellExecution={"exitCode": code})
        for _ in range(9):
            chat.say(inputTokens=6000)
        own.add(chat)
        replay = own.audit("whatif", change={"cap_output": 8000})
        return replay["actual_usd"] - replay["replayed_usd"]

    assert saving(1) == saving(0) > 0


def test_copilot_bills_a_cancelled_compaction_and_not_its_running_totals(home):
    chat = Copilot().prompt().say().compact(success=False).say(interactionType="conversation-title")
    metrics = {"m": {"requests": {"count": 2}, "usage": chat.usage()}}
    home.add(chat.add("session.shutdown", modelMetrics=metrics).add("brand.new"))
    assert counted(home)[0] == 3 and list(home.skipped().values()) == [1]
    assert items(home.timelines()["c1"]) == [("prompt", ""), ("injected", "")]


@pytest.mark.parametrize("after_resume", [2, 5], ids=["begins anew", "goes on"])
def test_older_copilots_totals_are_shared_out_and_until_then_unknown(home, after_resume):
    def ended(count):
        sums = {name: count * tokens for name, tokens in chat.USAGE.items()}
        model = {"requests": {"count": count}, "usage": sums | {"outputTokens": count * 20}}
        return chat.add("session.shutdown", modelMetrics={"gpt-4.1": model})

    chat = Copilot().prompt()
    for _ in range(3):
        home.add(chat.add("assistant.message"))
    assert home.run("usage")["unmeasured_sessions"] == 1
    ended(3).add("session.resume").add("assistant.message").add("assistant.message")
    home.add(ended(after_resume))
    assert counted(home) == [5, 500, 3000, 1500, 100]
    assert [line["cause"] for line in home.audit()["ledger"] if line["tokens"]] == ["unattributed"]
    assert home.run("usage")["unmeasured_sessions"] == 0


def test_copilots_calls_subagents_and_branches(home):
    chat = Copilot().prompt().call("view", {"path": "a.py", "view_range": [5, 9]}).subagent()
    chat.add("session.context_changed", cwd=chat.cwd, branch="lid")
    chat.call("my-docs-find", {}, start={"mcpServerName": "my-docs", "mcpToolName": "find"})
    home.add(chat.call("bash", {"command": "make"}, "Output too large to read at once (2.0 KB)."))
    timeline = home.timelines()["c1"]
    view, mcp, shell = timeline.calls.values()
    assert (view.targets[0].start, view.targets[0].end, mcp.server) == (5, 9, "my-docs")
    assert timeline.results[shell.id].omitted == 2048 - timeline.results[shell.id].size
    assert home.rows("branch") == {"main": 2, "lid": 2} and home.rows("subagent")["explore"] == 1


@pytest.mark.parametrize(
    ("described", "title"),
    [
        ("name: 'Fix the lid. (fork)'\nuser_named: false", None),
        ("name: |-\n  Fix the lid.", None),
        ("name: 'Zoë''s lid'\r\nuser_named: false", "Zoë's lid"),
        ("name: Fix the lid.\nuser_named: true", "Fix the lid."),
    ],
)
def test_copilots_name_is_a_title_unless_it_only_repeats_the_prompt(home, described, title):
    home.write(".copilot/session-state/c1/workspace.yaml", f"id: c1\n{described}\n")
    home.add(Copilot().prompt().say())
    assert home.rows("session", "title") == {"c1": title}


def test_pi_bills_every_entry_with_usage_and_tells_equal_ids_apart(home):
    chat = Pi().prompt().call("ask", {}, usage=Pi.USAGE).add("usage", usage=Pi.USAGE, model=SONNET)
    chat.add("branch_summary", summary="Tried.", usage=Pi.USAGE).add("session_info", name="Lid")
    home.add(chat, Pi("p2", at="2026-03-03T09:00:00+00:00").prompt().say())
    assert home.rows("session") == {"p1": 4, "p2": 1} and home.rows("model") == {SONNET: 5}
    assert home.totals()["cache_write_1h"] == 250 and home.rows("session", "title")["p1"] == "Lid"


def test_pis_scripts_skills_and_commands(home):
    chat = Pi().prompt('<skill name="lids" location="/s">\nTurn it.\n</skill>\n\nNow.')
    made = [{"id": "1", "name": "write", "arguments": {"path": "a.py"}, "status": "ok"}]
    chat.call("codemode", {"code": "tools.mcp__docs__find({})"}, nestedCalls={"calls": made})
    chat.message("bashExecution", None, command="ls", output="a.py")
    chat.message("bashExecution", None, command="env", output="K=1", excludeFromContext=True)
    path = home.add(chat.say())
    timeline = home.timelines()["p1"]
    assert [call.server for call in timeline.calls.values()] == ["docs", ""]
    assert actions(timeline)["edits"] == ["/work/kettle/a.py"] and home.rows("skill")["lids"]
    typed = [entry.text for entry in read(path).entries if entry.kind == "typed"]
    assert typed == ["/skill:lids", "Now.", "!ls"]


def test_pis_conversation_leaves_out_a_branch_that_is_still_billed(home):
    chat = Pi().prompt("First.").say().prompt("Wrong.").say().prompt("Right.").say()
    chat.lines[5]["parentId"] = chat.lines[2]["id"]
    typed = [entry.text for entry in read(home.add(chat)).entries if entry.kind == "typed"]
    assert (typed, counted(home)[0]) == (["First.", "Right."], 3)


def test_kilo_is_read_as_itself_with_its_own_tools(home):
    path, at = home.write(".local/share/kilo/kilo.db", b""), 1772442000000
    step = {"type": "step-finish", "tokens": {"input": 7, "output": 2, "reasoning": 1}}
    state = {"status": "completed", "input": {}, "output": "ok"}
    tools = "kilo_local_recall", "semantic_search", "docs_find"
    parts = [*({"type": "tool", "tool": name, "state": state} for name in tools), step]
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            f"""CREATE TABLE kilo_board (id);
            CREATE TABLE session (id, directory, time_created, version);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, session_id, time_updated, data);
            INSERT INTO session VALUES ('first', '/work/kettle', {at}, '7.7.7'),
                ('fork', '/work/kettle', {at + 9}, '7.7.7');"""
        )
        for id in "first", "fork":
            message = json.dumps({"role": "assistant", "modelID": SONNET})
            db.execute("INSERT INTO message VALUES (?1, ?1, ?2, ?2, ?3)", (id, at + 1, message))
            rows = [(n, id, at + 1, json.dumps(part)) for n, part in enumerate(parts)]
            db.executemany("INSERT INTO part VALUES (?1, ?2, ?2, ?3, ?4)", rows)
    assert home.rows("agent", "output") == {"kilo": 3}
    kinds = ["other", "search", "mcp"]
    assert [call.kind for call in home.timelines()["first"].calls.values()] == kinds
    said = read(path.rename(home.path / "copy"), "first")
    assert (said.agent, [entry.call.kind for entry in said.entries]) == ("kilo", kinds)

import json
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentctx.core.events import Item, Request
from agentctx.ingest import conversations, parsers
from agentctx.ingest.log import Log
from agentctx.ingest.transcript import Transcript
from tests.ingest.test_invariants import ODD, history
from tests.support.more_transcripts import Cline, Kimi, Qwen, saved, stories
from tests.support.transcripts import actions, jsonl

CLASSES = "requests", "input", "cache_read", "cache_write", "output"
# Of a story. Qwen Code asks twice for its summary, and Cline does not note that request.
REQUESTS = {"qwen": 6, "kimi": 5, "cline": 4}


def of_kind(timeline, kind):
    return [event for event in timeline.events if isinstance(event, kind)]


@pytest.mark.parametrize("agent", REQUESTS)
def test_a_story_gives_its_bill_its_actions_and_its_compaction(home, agent):
    story, n = stories()[agent], REQUESTS[agent]
    totals, written = saved(home, story).totals(), 0 if agent == "qwen" else 50
    assert [totals[name] for name in CLASSES] == [n, 400 * n, 600 * n, written * n, 20 * n]
    assert (home.rows("model"), home.skipped()) == ({"claude-sonnet-4-6": n}, {})
    timeline = home.timelines()[story.id]
    done = {"reads": ["/work/kettle/a.py"], "edits": ["/work/kettle/b.py"], "failures": ["shell"]}
    assert actions(timeline) == done
    assert [result.exit_code for result in timeline.results.values()] == [None, 2, None]
    purposes = [request.purpose for request in of_kind(timeline, Request)]
    assert purposes == ["", "", "", *["compaction"] * (n - 4), ""]
    assert ("summary", 16) in [(item.kind, item.size) for item in of_kind(timeline, Item)]
    audit = home.audit()
    assert sum(row["tokens"] for row in audit["ledger"]) == sum(totals[c] for c in CLASSES[1:])
    assert (audit["unlogged_usd"] > 0) == (agent == "cline")


@pytest.mark.parametrize("agent", REQUESTS)
def test_a_story_reads_as_a_conversation(home, agent):
    story = stories()[agent]
    found = conversations.read(saved(home, story).path / story.name)
    assert (found.agent, found.id, found.cwd) == (agent, story.id, "/work/kettle")
    said = [(each.kind, each.text) for each in found.entries if each.kind in ("typed", "summary")]
    assert said == [("typed", "Fix the lid."), ("summary", "So far, the lid.")]
    calls = [(each.call.kind, each.failed) for each in found.entries if each.call]
    assert calls == [("read", False), ("shell", True), ("edit", False)]


@pytest.mark.parametrize("agent", REQUESTS)
@pytest.mark.parametrize("order", [1, -1])
def test_what_a_fork_copied_is_counted_once_and_for_its_parent(home, agent, order):
    parent = stories()[agent]
    fork = parent.fork("session_2").prompt().say()
    for each in [parent.wait(hours=5).prompt().say(), fork][::order]:
        saved(home, each).totals()
    sessions = {row["key"]: row["requests"] for row in home.run("usage", by="session")["rows"]}
    assert sessions == {parent.id: REQUESTS[agent] + 1, "session_2": 1}
    assert not home.timelines()["session_2"].calls


@settings(max_examples=10)
@given(st.sampled_from(["qwen", "kimi"]), st.data())
def test_appends_split_at_any_byte_give_the_rows_of_one_pass(home, agent, data):
    story, split = stories()[agent], home.another()
    saved(split, story).write(story.name, b"")
    for end in sorted(data.draw(st.lists(st.integers(0, len(story.data)), max_size=4))):
        split.write(story.name, story.data[:end])
        split.totals()
    assert history(saved(split, story)) == history(saved(home.another(), story))


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=4))
def test_whatever_clines_rewrites_drop_or_tear_no_request_is_lost(home, rewrites):
    story, live = stories()["cline"], home.another()
    whole, read = story.lines, 0
    story.compaction = None
    for end, is_torn in [*sorted(rewrites), (len(whole), False)]:
        story.lines = whole[max(0, read - 1) : end]  # It drops all but the last that was read.
        saved(live, story).write(story.name, story.data[: -9 if is_torn else None])
        live.totals()
        read = read if is_torn else end
    story.lines = whole
    assert history(live) == history(saved(home.another(), story))


@given(st.sampled_from(list(REQUESTS)), st.data())
def test_a_field_of_any_type_fails_no_file(home, agent, data):
    story = stories()[agent]
    story.lines = json.loads(json.dumps(story.lines))
    for holder in data.draw(st.lists(st.sampled_from(story.lines), max_size=4)):
        while True:
            names = list(holder) if isinstance(holder, dict) else range(len(holder))
            value = holder[name := data.draw(st.sampled_from(names))]
            if not (value and isinstance(value, dict | list) and data.draw(st.integers(0, 3))):
                break
            holder = value
        holder[name] = json.loads(json.dumps(data.draw(ODD)))
    path, log = saved(home, story).path / story.name, Log()
    with ExitStack() as resources:
        parsers.parse(agent)(Transcript(str(path), 1, resources), b"", log)
    assert log.rows() and conversations.read(path).agent == agent


def test_kimis_fork_is_not_taken_for_its_deleted_parent_though_their_files_share_a_name(home):
    parent = Kimi().prompt().say()
    saved(home, parent).totals()
    (home.path / parent.name).unlink()
    saved(home, parent.fork("session_2").prompt().say())
    assert home.rows("session") == {"session_1": 1, "session_2": 1}


def test_kimis_half_written_state_leaves_no_flaw_once_it_is_whole(home):
    session = Kimi().prompt().say()
    ((name, state),) = session.beside.items()
    home.write(name, state[:20])
    home.add(session)
    assert home.skipped() == {"bad line": 1}
    home.write(name, state)
    assert (home.totals()["requests"], home.skipped()) == (1, {})


def test_each_subagent_is_a_thread_of_its_session(home):
    qwen = Qwen().prompt().say().billed("x-1")
    read = {"function_name": "read_file", "function_args": {"file_path": "c.py", "offset": 9}}
    qwen.event("tool_call", "x-1", call_id="k", content_length=70, **read)
    # Its own file repeats all that.
    home.write(".qwen/projects/slug/subagents/q1/agent-x-1.jsonl", jsonl(qwen.lines))
    kimi = Kimi(agent="agent-0").prompt("Look.", "system_trigger", name="subagent").say()
    saved(home, qwen, kimi, Kimi().say(), Cline().say(), Cline("agent_1", parent="c1").say())
    assert home.rows("session") == {"q1": 2, "session_1": 2, "c1": 2}
    assert {"explorer": 1, "coder": 1, "subagent": 1}.items() <= home.rows("subagent").items()
    helper = home.timelines()["q1/agent-x-1"]
    (call,), (result,) = helper.calls.values(), helper.results.values()
    assert (call.targets[0].start, result.size) == (10, 70)


def test_only_titles_that_are_not_the_prompt_are_kept(home):
    qwen = Qwen().prompt().say().note("custom_title", customTitle="Lid")
    kimi, cline = Kimi().prompt().say(), Cline().prompt().say()
    kimi.state |= {"title": "Fix the lid.", "titleKind": "replaceable"}
    cline.manifest["metadata"]["title"] = "Fix the..."
    saved(home, qwen, kimi, cline).totals()
    assert home.sql("SELECT native, text FROM title") == [("q1", "Lid")]
    kimi.state |= {"title": "Spout", "titleKind": "custom"}
    cline.manifest["metadata"]["title"] = "Handle"
    for name, data in (kimi.beside | cline.beside).items():
        home.write(name, data)
    home.totals()
    assert sorted(home.sql("SELECT text FROM title")) == [("Handle",), ("Lid",), ("Spout",)]


def test_qwen_adds_thoughts_only_where_the_total_does_and_knows_a_retry_from_a_turn(home):
    chat = Qwen().prompt().billed(total=1025).prompt("Done.", subtype="notification")
    chat.call("tool_call", {"name": "mcp__docs__find", "arguments": {}})
    assert saved(home, chat).totals()["output"] == 45
    timeline = home.timelines()["q1"]
    assert [request.purpose for request in of_kind(timeline, Request)] == ["aside", ""]
    assert [item.kind for item in of_kind(timeline, Item)] == ["prompt", "injected"]
    assert [call.server for call in timeline.calls.values()] == ["docs"]


def test_kimi_shows_what_it_loaded_and_who_wrote_what(home):
    tools = [{"name": "Read"}, {"name": "mcp__docs__find"}]
    chat = Kimi().add("llm.tools_snapshot", tools=tools).prompt("Mind.", "injection", variant="day")
    chat.prompt("Its body.", "skill_activation", skillName="lids", trigger="user-slash")
    chat.call("Read", {"path": "a.py", "line_offset": 5, "n_lines": 3})
    chat.call("Read", {"path": "a.py", "line_offset": -9}).add("brand.new")
    timeline = saved(home, chat).timelines()["session_1"]
    assert [(item.kind, item.label) for item in of_kind(timeline, Item)] == [
        *[("system", ""), ("tools", ""), ("tools", "docs"), ("injected", "day")],
        *[("prompt", "command"), ("skills", "lids")],
    ]
    assert [(c.targets[0].start, c.targets[0].end) for c in timeline.calls.values()] == [
        (5, 7),
        (-9, 0),
    ]
    assert home.rows("skill")["lids"] == 2 and list(home.skipped().values()) == [1]


def test_each_item_of_clines_lists_is_a_call_with_a_result_of_the_size_that_was_sent(home):
    ok, bad = {"result": "x" * 9000, "success": True}, {"error": "No such file", "success": False}
    chat = Cline().call("read_files", {"files": [{"path": "a.py"}, "b.py"]}, [ok, bad])
    chat.call(
        "run_commands", {"commands": ["make", {"command": "cat", "args": ["c.py"]}]}, [ok] * 2
    )
    chat.call("run_commands", {"commands": ["rm a", "rm b"]}, "The user refused.")
    chat.call("docs__find", {}, '{"content": [{"type": "text", "text": "Found."}]}')
    timeline = saved(home, chat).timelines()["c1"]
    assert actions(timeline)["reads"] == ["/work/kettle/a.py", "/work/kettle/c.py"]
    assert actions(timeline)["failures"] == ["read", "shell", "shell"]
    assert [each.size for each in timeline.results.values()] == [9000, 12, 8000, 8000, 17, 0, 6]
    assert [*timeline.calls.values()][-1].server == "docs"


def test_clines_earlier_compactions_show_in_a_context_that_fell(home):
    chat = Cline().prompt().say().say().say().compact().say()
    chat.lines[1]["metrics"]["inputTokens"] = 90_000
    kinds = [item.kind for item in of_kind(saved(home, chat).timelines()["c1"], Item)]
    assert kinds == ["prompt", *["compaction", "summary"] * 2]


def test_cline_does_not_count_again_what_it_imported_from_another_agent(home):
    chat = Cline().prompt().say().say()
    chat.manifest["metadata"]["sessionHistoryOrigin"] = {"mode": "import"}
    assert saved(home, chat).totals()["requests"] == 0
    chat.manifest["metadata"]["importedFrom"] = {"importedAt": chat.stamp()}
    assert saved(home, chat.prompt().say()).totals()["requests"] == 1

from itertools import permutations

import pytest

from agentctx.core.events import Item, Request
from tests.support.transcripts import Codex, actions


def test_input_is_split_into_its_cache_classes_and_counted_once(home):
    home.add(Codex().say().record(1000, cached=600, write=300, output=50))
    totals = home.totals()
    assert [totals[name] for name in ("requests", "input", "cache_read", "cache_write")] == [
        1,
        100,
        600,
        300,
    ]


def test_repeated_counters_count_once_but_equal_requests_count_twice(home):
    thread = Codex().add("event_msg", type="token_count", info=None).say().count(500)
    thread.lines.append(thread.lines[-1])
    home.add(thread.say().count(500))
    assert home.totals()["requests"] == 2


def test_unrelated_threads_with_equal_counters_both_count(home):
    home.add(Codex("a").say().count(500), Codex("b").say().count(500))
    assert home.rows("session") == {"a": 1, "b": 1}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_replayed_ancestors_count_once_in_any_order(home, order):
    parent = Codex("a").run("cat a.py", 500)
    child = parent.fork("b").say().count(600)
    threads = [parent, child, child.fork("c").run("cat c.py", 700)]
    for index in order:
        home.add(threads[index])
        home.totals()
    assert home.rows("session", "input") == {"a": 500, "b": 600, "c": 700}
    assert actions(home.timelines()["c"])["reads"] == ["/work/kettle/c.py"]


def test_forks_of_a_missing_parent_share_its_history(home):
    parent = Codex("a").say().count(500)
    home.add(parent.fork("b").say().count(600), parent.fork("c").say().count(700))
    assert home.totals()["input"] == 1800


def test_a_subagent_joins_its_parents_session_without_the_copied_calls(home):
    child = Codex("b", parent_thread_id="a", subagent_history_start_ordinal=5)
    home.add(Codex("a").say().record(100), child.run("cat old.py", 100).run("cat new.py", 200))
    assert home.rows("session") == {"a": 2}
    assert actions(home.timelines()["b"])["reads"] == ["/work/kettle/new.py"]


def test_inherited_counters_are_not_usage(home):
    home.add(Codex(history_base={"thread_id": "a"}).count(9000).say().record(100))
    assert home.totals()["input"] == 100


def test_a_thread_resumed_by_a_newer_version_counts_both_parts(home):
    home.add(Codex().say().count(100).say().record(200))
    assert (home.totals()["requests"], home.totals()["input"]) == (2, 300)


def test_code_mode_shares_the_printed_output_among_the_scripts_actions(home):
    thread = Codex().item("custom_tool_call", name="exec", call_id="c1", input="...").record(100)
    for id, command, size, code in (("1", "cat a.py", 2999, 0), ("2", "make", 999, 2)):
        item = {"type": "CommandExecution", "id": f"exec-{id}", "command": ["bash", "-lc", command]}
        item |= {"cwd": "file:///my%20app", "aggregated_output": "x" * size, "exit_code": code}
        thread.add("event_msg", type="item_completed", item=item)
    thread.item("custom_tool_call_output", call_id="c1", output=[{"text": "y" * 400}])
    thread.item("custom_tool_call", name="exec", call_id="c2", input="...").record(300)
    failure = "Script failed\napply_patch verification failed"
    home.add(thread.item("custom_tool_call_output", call_id="c2", output=failure))
    timeline = home.timelines()["t1"]
    assert actions(timeline) == {
        "reads": ["/my app/a.py"],
        "edits": [],
        "failures": ["shell", "edit"],
    }
    assert [result.size for result in timeline.results.values()][:2] == [300, 100]


def test_a_poll_belongs_to_the_command_that_is_still_running(home):
    thread = Codex().run("pytest -x", 100, "Process running with session ID 7")
    home.add(thread.run("", 200, "Process exited with code 1", "write_stdin", session_id=7))
    timeline = home.timelines()["t1"]
    assert (list(timeline.names.values()), actions(timeline)["failures"]) == (
        ["pytest"] * 2,
        ["poll"],
    )


def test_patches_name_the_files_that_they_edit(home):
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n*** Add File: /b.py\r\n+x\n*** End Patch"
    home.add(
        Codex().item("custom_tool_call", name="apply_patch", call_id="c", input=patch).count(9)
    )
    assert actions(home.timelines()["t1"])["edits"] == ["/work/kettle/a.py", "/b.py"]


def test_injected_messages_and_compaction_are_recognised(home):
    thread = Codex().say("<environment_context>x</environment_context>", "user")
    thread.say("# AGENTS.md instructions", "user")
    home.add(
        thread.say("<div> is wrong", "user").say().record(100).add("compacted", message="In short")
    )
    events = home.timelines()["t1"].events
    kinds = [event.kind for event in events if isinstance(event, Item)]
    assert kinds == ["injected", "instructions", "prompt", "compaction", "summary"]
    assert [event.purpose for event in events if isinstance(event, Request)] == ["compaction"]


def test_a_usage_record_that_follows_its_counters_is_not_added(home):
    thread = Codex().run("ls", 100)
    home.add(
        thread.add(
            "token_usage_record", response_id="r", usage={"input_tokens": 100, "output_tokens": 10}
        )
    )
    assert home.totals()["requests"] == 1

import pytest

from agentctx.core.events import Item
from tests.support.transcripts import Claude, actions, jsonl


def test_a_response_on_several_lines_counts_once_with_its_largest_counts(home):
    session = Claude().reply(id="msg_1", input=5, read=100, output=1)
    home.add(session)
    assert home.totals()["output"] == 1
    home.add(session.reply(id="msg_1", input=5, read=100, output=70).reply(id="msg_1", output=3))
    totals = home.totals()
    assert (totals["requests"], totals["cache_read"], totals["output"]) == (1, 100, 70)


def test_a_fork_owns_only_what_it_added(home):
    parent = Claude("z-parent").prompt().read("a.py")
    home.add(parent.fork("a-fork").edit("b.py"), parent.turn().wait(days=1).turn())
    assert home.rows("session") == {"z-parent": 3, "a-fork": 1}
    assert actions(home.timelines()["a-fork"])["reads"] == []


def test_a_copy_with_a_new_request_id_counts_once(home):
    home.add(
        Claude("a").reply(id="msg_1", input=5),
        Claude("b").reply(id="msg_1", input=5, requestId="r"),
    )
    assert home.totals()["requests"] == 1


def test_a_gateway_that_reuses_a_message_id_is_counted_per_call(home):
    for id, sizes in (("a", (100, 200)), ("b", (300, 400))):
        session = Claude(id)
        for size in sizes:
            session.prompt().reply(id="same", input=size, requestId=None)
        home.add(session)
    assert (home.totals()["requests"], home.totals()["input"]) == (4, 1000)


def test_synthetic_and_empty_responses_are_no_requests(home):
    home.add(Claude(model="<synthetic>").reply(input=5), Claude("s2").reply(output=0))
    assert home.totals()["requests"] == 0


def test_a_subagent_in_progress_records_and_in_its_own_file_is_one_thread(home):
    main = Claude().prompt()
    helper = main.subagent("a1").read("a.py")
    for line in helper.lines:
        main.add("progress", data={"type": "agent_progress", "agentId": "a1", "message": line})
    home.add(main.turn())
    assert home.rows("session") == {"s1": 2}
    home.add(helper.turn())
    assert home.rows("session") == {"s1": 3}
    assert actions(home.timelines()["s1/agent-a1"])["reads"] == ["/work/kettle/a.py"]


def test_inline_subagents_are_told_apart_by_their_chains(home):
    session = Claude().turn()
    for root in ("first", "second"):
        session.add("user", uuid=root, isSidechain=True, message={"content": "Look."})
    for root in ("first", "second"):
        session.reply(input=5, isSidechain=True, parentUuid=root)
    home.add(session)
    assert set(home.timelines()) == {"s1", "s1/agent-first", "s1/agent-second"}


def test_a_compaction_call_is_billed_from_its_own_record(home):
    calls = Claude().subagent("model-calls")
    call = {"type": "model_call", "source": "compact"}
    calls.add("attachment", attachment=call | {"sent": {"model": "claude-haiku-4-5"}})
    came = {"requestId": "req_9", "usage": {"input_tokens": 70, "output_tokens": 7}}
    calls.add("attachment", attachment=call | {"came": came})
    home.write(".claude/projects/slug/s1/subagents/model-calls/calls.jsonl.record", calls.data)
    assert home.rows("model", "input") == {"claude-haiku-4-5": 70}
    assert home.audit()["ledger"][0]["cause"] == "compaction"


def test_only_advisor_iterations_are_added_and_under_their_own_model(home):
    parts = [{"type": "message", "input_tokens": 5}]
    parts += [{"type": "advisor_message", "model": "claude-opus-4-6", "input_tokens": 900}]
    home.add(Claude().reply(input=5, usage={"iterations": parts}))
    assert home.rows("model", "input") == {"claude-opus-4-6": 900, "claude-sonnet-4-6": 5}


def test_typed_and_injected_text_are_kept_apart_by_size(home):
    session = Claude().prompt("12345").prompt("<ide_selection>x</ide_selection>")
    session.add("attachment", attachment={"type": "skill_listing"}, rendered=[{"content": "abc"}])
    session.add("attachment", attachment={"type": "hook_success", "content": "not sent"})
    home.add(session.turn())
    items = [e for e in home.timelines()["s1"].events if isinstance(e, Item)]
    assert [(i.kind, i.size) for i in items] == [("prompt", 5), ("injected", 32), ("skills", 3)]


def test_results_are_joined_to_their_calls_with_ranges_and_failures(home):
    session = Claude().read("a.py", offset=10, limit=5, size=77).edit("b.py", failed=True)
    home.add(session.shell("grep x .", failed=True))
    session.lines[-1]["message"]["content"][0]["content"] = "Exit code 1"
    home.add(session)
    timeline = home.timelines()["s1"]
    read = next(iter(timeline.calls.values()))
    assert (read.targets[0].start, read.targets[0].end, timeline.results[read.id].size) == (
        10,
        14,
        77,
    )
    assert actions(timeline) == {"reads": ["/work/kettle/a.py"], "edits": [], "failures": ["edit"]}


def test_the_store_holds_no_conversation_text(home):
    session = Claude().prompt("PRIVATE plan").turn("Write", file_path="/f", content="PRIVATE code")
    session.shell("TOKEN=PRIVATE make").turn("Grep", pattern="PRIVATE")
    home.add(session.reply({"type": "text", "text": "PRIVATE answer"}, input=1))
    home.write(".claude/projects/slug/odd.jsonl", jsonl([{"PRIVATE": 1}]) + b"PRIVATE\n")
    home.audit()
    stored = b"".join(path.read_bytes() for path in home.store.parent.iterdir())
    assert b"TOKEN=*** make" in stored
    assert b"PRIVATE" not in stored


@pytest.mark.parametrize("id", ["msg_1", "msg_01" + "a" * 22])
def test_a_copy_without_a_request_id_counts_once(home, id):
    home.add(Claude("a").reply(id=id, input=5), Claude("b").reply(id=id, input=5, requestId=None))
    assert home.totals()["requests"] == 1


def test_a_gateways_calls_stay_apart_when_their_first_lines_have_no_usage(home):
    for name, sizes in (("a", (1000, 2000)), ("b", (3000,))):
        session = Claude(name)
        for size in sizes:
            session.prompt().reply(id="msg_gw", output=0, requestId=None)
            session.reply(id="msg_gw", input=size, requestId=f"r{size}")
        home.add(session)
    assert (home.totals()["requests"], home.totals()["input"]) == (3, 6000)


def test_a_copy_taken_in_mid_stream_gets_the_final_counts(home):
    id = "msg_01" + "a" * 22
    home.add(Claude("a").reply(id=id, output=1), Claude("b").reply(id=id, read=9000, output=80))
    totals = home.totals()
    assert (totals["requests"], totals["cache_read"], totals["output"]) == (1, 9000, 80)


def test_a_record_appended_to_a_torn_line_is_saved(home):
    first, second = Claude().turn().turn().data.splitlines(keepends=True)
    home.write(".claude/projects/p/s.jsonl", first + first[:-90] + second)
    assert (home.totals()["requests"], home.skipped()) == (2, {"bad line": 1})

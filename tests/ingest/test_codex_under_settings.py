"""What Codex's rollouts show of caps, compaction by the server, and servers' names."""

import pytest

from agentctx.core.events import Request, Result
from tests.support.transcripts import Codex


def scripted(thread, **action):
    thread.item("custom_tool_call", name="exec", call_id="c", input="…").record(100)
    thread.add("event_msg", type="item_completed", item={"id": "exec-1", **action})
    return thread.item("custom_tool_call_output", call_id="c", output="x" * 20_000)


@pytest.mark.parametrize("in_script", [False, True])
def test_a_result_has_the_size_that_the_cap_left(home, in_script):
    thread = Codex()
    if in_script:
        scripted(thread, type="CommandExecution", command=["make"], aggregated_output="x" * 19_900)
    else:
        thread.run("make", 100, header="x" * 20_000)
    thread.lines[-1]["metadata"] = {"fallback_token_limit_override": 2000}
    home.add(thread)
    (result,) = (each for each in home.timelines()["t1"].events if isinstance(each, Result))
    assert (result.size, result.cut) == (8000, True)


def test_a_compaction_by_the_server_is_no_turn(home):
    thread = Codex().say().record(100).record(120)
    home.add(
        thread.add("compacted", compaction_response_id=thread.lines[-2]["payload"]["response_id"])
    )
    events = home.timelines()["t1"].events
    assert [each.purpose for each in events if isinstance(each, Request)] == ["", "compaction"]


def test_a_server_that_a_script_calls_is_spelt_as_in_the_list_of_tools(home):
    home.add(scripted(Codex(), type="McpToolCall", server="my-db.x", tool="ask"))
    assert [call.server for call in home.timelines()["t1"].calls.values()] == ["my_db_x"]

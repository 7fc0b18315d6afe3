"""What the transcripts leave out is estimated beside the totals, and never in them."""

import pytest

from tests.support.transcripts import SONNET, Claude, Codex, Gemini

ID = "msg_" + "1" * 24
ESSAY = {"type": "text", "text": "x" * 4000}  # About 1,400 tokens.


def unlogged(home, **scope):
    return home.run("usage", **scope)["unlogged_usd"]


def test_a_response_that_keeps_its_opening_count_is_estimated_beside_the_totals(home):
    home.add(Claude().reply(ESSAY, input=9, output=1, stop=None), Codex().say().count(5))
    assert home.rows("agent", "output")["claude"] == 1
    for result in (home.run("usage"), home.audit(), home.run("digest", days=0)):
        assert result["unlogged_usd"] == pytest.approx(1399 * 15 / 1e6)
    assert home.audit("session", id="s1")["unlogged"]["responses"] == 1
    assert unlogged(home, agent="codex") == unlogged(home, since="2026-04-01") == 0
    assert unlogged(home, env={"AGENTCTX_PRICE_OUTPUT_PER_MTOK": "30"}) == 2 * unlogged(home)
    for command in (["usage"], ["audit", "--all", "--days", "0"], ["digest", "--days", "0"]):
        assert "about $0.02 for the output of 1 response" in home.cli(*command).stdout


def test_hidden_thinking_is_estimated_from_its_signature(home):
    thought = {"type": "thinking", "thinking": "", "signature": "s" * 10_248}
    home.add(Claude().reply(thought, input=9, output=1, stop=None))
    assert unlogged(home) == pytest.approx(2799 * 15 / 1e6)


@pytest.mark.parametrize(("output", "stop"), [(2, "end_turn"), (1200, None)])
def test_the_estimate_goes_when_the_final_count_arrives(home, output, stop):
    session = Claude().reply(ESSAY, id=ID, input=9, output=1, stop=None)
    home.add(session)
    assert unlogged(home) > 0
    home.add(session.reply(id=ID, input=9, output=output, stop=stop))
    assert unlogged(home) == 0


def test_a_forks_copy_is_estimated_once(home):
    session = Claude().reply(ESSAY, input=9, output=1, stop=None)
    home.add(session, session.fork("s2").turn())
    assert home.run("usage")["unlogged"]["responses"] == 1


def test_a_compaction_is_estimated_until_its_own_request_turns_up(home):
    session = Claude().prompt().reply(read=100_000)
    helper = session.subagent("acompact-1").reply(read=100_000, output=2000)
    home.add(session.wait(minutes=1).compact().turn())
    summary = 2 * int(4000 / 3.5)
    assert unlogged(home) == pytest.approx((100_000 * 0.3 + summary * 15) / 1e6)
    home.add(helper)
    assert unlogged(home) == 0


def test_other_agents_compactions_and_searches_are_estimated(home):
    chat = Gemini().prompt().reply({"input": 9000, "output": 9}).prompt("<state_snapshot>Short")
    thread = Codex().item("web_search_call", action={"type": "search"})
    thread.item("web_search_call", action={"type": "open_page"}).count(9000)
    home.add(chat, thread.add("compacted", message=""), Claude(model=SONNET).turn("WebSearch"))
    assert home.run("usage")["unlogged"] == {"responses": 0, "compactions": 2, "searches": 2}
    assert unlogged(home, agent="claude") == pytest.approx(0.01)

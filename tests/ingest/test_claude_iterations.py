"""Responses for which the API ran more than one pass: advisors, and a model that took over."""

import pytest

from tests.support.transcripts import SONNET, Claude

OPUS = "claude-opus-4-8"  # $5 input, $0.50 read, $25 output.
ID = "msg_" + "0" * 24


def one_pass(kind, read, output, write=0, model=None):
    usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": write}
    return {"type": kind, "model": model, "output_tokens": output, **usage}


@pytest.mark.parametrize("polled", [False, True])
@pytest.mark.parametrize("written", [0, 70])
def test_a_declined_attempt_is_billed_if_it_wrote_something(home, polled, written):
    session = Claude(at="2026-08-01T00:00Z").reply(id=ID, write=9000, output=1, stop=None)
    if polled:
        home.add(session)
        home.totals()
    session.model = OPUS
    passes = [one_pass("message", 0, written, 9000, SONNET), one_pass("fallback_message", 8000, 40)]
    home.add(session.reply(id=ID, read=8000, output=40, usage={"iterations": passes}))
    expected = {OPUS: (8000 * 0.5 + 40 * 25) / 1e6}
    if written:
        expected[SONNET] = (9000 * 3.75 + written * 15) / 1e6
    assert home.rows("model", "cost_usd") == pytest.approx(expected)
    assert home.audit()["totals"] == home.totals()


def test_an_advisor_does_not_double_the_context(home):
    passes = [
        one_pass("message", 150_000, 10, 2000),
        one_pass("advisor_message", 0, 500, 160_000, OPUS),
        one_pass("message", 152_000, 30, 600),
    ]
    session = Claude(model="claude-sonnet-4-5").prompt().reply(write=150_000)
    session.reply(read=302_000, write=2600, output=40, usage={"iterations": passes})
    home.add(session.reply(read=152_600, write=100))
    shown = home.audit("session", id="s1")
    turns = [r for r in shown["threads"][0]["requests"] if r["purpose"] == "turn"]
    assert [turn["context"] for turn in turns] == [150_000, 152_600, 152_700]
    assert turns[1]["cost_usd"] == pytest.approx((302_000 * 0.3 + 2600 * 3.75 + 40 * 15) / 1e6)
    totals = home.totals()
    assert (shown["totals"], totals["requests"], shown["metrics"]["cache_breaks"]) == (totals, 4, 0)
    tokens = sum(totals[name] for name in ("input", "cache_read", "cache_write", "output"))
    assert sum(line["tokens"] for line in shown["ledger"]) == tokens
    assert sum(line["cost_usd"] for line in shown["ledger"]) == pytest.approx(totals["cost_usd"])
    unchanged = home.audit("whatif", change={"cap_result": 10**6})
    assert unchanged["replayed_usd"] == unchanged["actual_usd"] == totals["cost_usd"]

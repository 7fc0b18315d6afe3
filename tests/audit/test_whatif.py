"""Each estimate is checked against the bill of a session that really ran with the change."""

import pytest

from tests.support.transcripts import Claude


def replayed(home, session, **change):
    scratch = home.another()
    scratch.add(session)
    return scratch.audit("whatif", change=change)["replayed_usd"]


def test_capping_results_equals_a_session_whose_results_were_that_small(home):
    def session(size):
        made = Claude().read("a.py", size=size).turn().shell("make", size=400).turn(cached=False)
        return made.turn().compact().turn().turn()

    assert replayed(home, session(40_000), cap_result=1000) == pytest.approx(
        replayed(home, session(4000))
    )


@pytest.mark.parametrize("hourly", [True, False])
def test_another_cache_lifetime_equals_a_session_that_had_it(home, hourly):
    def session(hourly):
        made = Claude().turn(hourly=hourly).turn(hourly=hourly).wait(minutes=20)
        return (
            made.turn(hourly=hourly, cached=hourly).wait(hours=2).turn(hourly=hourly, cached=False)
        )

    estimate = replayed(home, session(not hourly), cache_ttl="1h" if hourly else "5m")
    assert estimate == pytest.approx(replayed(home, session(hourly)))


def test_dropping_a_server_saves_its_schemas_on_every_request(home):
    def session(**servers):
        made = Claude().tools(kept=35_000, **servers)
        made.pending = (4000 + 35_000 + sum(servers.values())) * 2 // 7
        return made.turn().turn().turn(cached=False)

    estimate = replayed(home, session(browser=70_000), drop_mcp=["browser"])
    assert estimate == pytest.approx(replayed(home, session()), rel=0.01)


def test_another_model_equals_a_session_on_it(home):
    opus, haiku = (
        Claude(model=m).read("a").turn() for m in ("claude-opus-4-6", "claude-haiku-4-5")
    )
    assert (
        replayed(home, opus, model="claude-haiku-4-5")
        == replayed(home, haiku)
        < replayed(home, opus)
    )


@pytest.mark.parametrize(("turns", "saves"), [(60, True), (1, False)])
def test_compacting_pays_only_if_the_session_goes_on(home, turns, saves):
    session = Claude().read("a.py", size=200_000).turn().read("b.py", size=8000)
    for _ in range(turns):
        session.turn()
    home.add(session)
    result = home.audit("whatif", change={"compact_at": 61_000})
    assert (result["compactions_added"], result["saving_usd"] > 0) == (1, saves)


def test_a_loss_is_shown_as_one_and_labelled_an_estimate(home):
    home.add(Claude().turn().turn(), Claude("s2", model="unknown").turn())
    text = home.cli("whatif", "--all", "--days", "0", "--cache-ttl", "1h", "--drop-mcp", "x").stdout
    assert all(
        part in text for part in ("Loss", "estimate", "unpriced: 1 request", "no MCP server x")
    )

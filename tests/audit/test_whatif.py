"""Each estimate is checked against the bill of a session that really ran with the change."""

import random
from itertools import pairwise

import pytest

from tests.support.long_sessions import long
from tests.support.transcripts import Claude, Gemini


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
    session = Claude().read("a.py", size=320_000).turn().read("b.py", size=80_000)
    for _ in range(turns):
        session.turn()
    home.add(session)
    result = home.audit("whatif", change={"compact_at": 100_000})
    assert (result["compactions_added"], result["saving_usd"] > 0) == (1, saves)
    assert result["saving_low_usd"] < result["saving_usd"]


@pytest.mark.parametrize("rereads", [0, 4])
def test_a_compaction_is_charged_what_the_users_own_have_cost(home, rereads):
    """The summary's request is logged here, so that the real session's bill has it too."""
    home.add(*(long(f"own{n}", steps=45, at=100_000, rereads=rereads) for n in range(3)))
    home.add(long("new", "/work/new", steps=45))
    scratch = home.another()
    scratch.add(long("new", "/work/new", steps=45, at=100_000, rereads=rereads))
    result = home.audit("whatif", change={"compact_at": 100_000})
    actual = home.rows("project", "cost_usd")["/work/new"]
    assert result["resets"][0]["own_compactions"] >= 5
    assert result["saving_usd"] == pytest.approx(actual - scratch.totals()["cost_usd"], rel=0.1)


def test_a_threshold_below_the_agents_lowest_is_raised_to_it(home):
    home.add(long("s"))
    low, lowest = (home.audit("whatif", change={"compact_at": t}) for t in (1000, 67_000))
    assert (low["resets"][0]["threshold"], low["saving_usd"]) == (67_000, lowest["saving_usd"])


@pytest.mark.parametrize(("prompts", "compacts"), [(1, False), (4, True)])
def test_gemini_never_compacts_within_its_first_prompt(home, prompts, compacts):
    chat = Gemini()
    for step in range(40):
        if step % (40 // prompts) == 0:
            chat.reply({"input": 5000 * step + 1}) if step else None
            chat.prompt()
        chat.reply({"input": 5000 * step + 9000, "cached": 5000 * step, "output": 9}, "glob")
    home.add(chat)
    assert (
        bool(home.audit("whatif", change={"compact_at": 105_000})["compactions_added"]) == compacts
    )


@pytest.mark.parametrize(("cached", "compactions"), [(104_000, 1), (8000, 0)])
def test_a_resumed_gemini_first_counts_its_history_alone(home, cached, compactions):
    chat = Gemini().prompt()
    for step in range(20):
        chat.reply({"input": 5000 * step + 9000, "cached": 5000 * step + 4000}, "glob")
    chat.reply({"input": 109_000, "cached": 104_000}).prompt()
    home.add(chat.reply({"input": 109_100, "cached": cached}))
    assert home.audit("whatif", change={"compact_at": 105_000})["compactions_added"] == compactions


def noisy_gemini(size):
    """Above 256 KiB, each result but the newest three is cut to 2 KiB and a note, three times."""
    chat, sizes, cuts = Gemini().prompt(), [], []
    for step in range(40):
        cached, pending = len(sizes), [size] if step else []
        if sum(sizes) >= 256 * 1024:
            for number in (n for n in range(len(sizes) - 3) if cuts[n] < 3):
                sizes[number], cuts[number], cached = 2138, cuts[number] + 1, min(cached, number)
        read = 9000 + sum(sizes[:cached]) // 4 if step else 0
        sizes, cuts = sizes + pending, cuts + [0] * len(pending)
        tokens = {"input": 9000 + sum(sizes) // 4, "cached": read}
        chat.reply(tokens, "run_shell_command", "x" * size, command=f"make {step}")
    return chat


def test_a_cap_saves_gemini_only_what_its_own_pruning_would_not(home):
    whole, capped = replayed(home, noisy_gemini(30_000)), replayed(home, noisy_gemini(8265))
    estimate = replayed(home, noisy_gemini(30_000), cap_output=8000)
    assert whole - estimate == pytest.approx(whole - capped, rel=0.05)


def test_smaller_results_put_off_the_agents_own_compaction(home):
    def session(size):
        made = Claude().prompt()
        for step in range(50):
            if made.context + made.pending > 167_000:
                made.compact()
            made.shell(f"make {step}", size=size)
        return made.turn()

    home.add(session(20_000))
    result = home.audit("whatif", change={"cap_result": 2500})
    assert (result["compactions_avoided"], result["compactions_added"]) == (1, 0)
    # The summary's request is not logged here, so it is in neither bill.
    summary = 167_000 * (0.3 + 0.02 * 3.75) / 1e6 + 8000 * 15 / 1e6
    capped = replayed(home, session(10_000))
    assert result["replayed_usd"] + summary == pytest.approx(capped, rel=0.02)


def test_a_newer_claude_code_keeps_less_through_a_compaction(home):
    old, new = (
        replayed(home, long("s", version=version), compact_at=100_000)
        for version in ("2.1.199", "2.1.358")
    )
    assert new < 0.97 * old


@pytest.mark.parametrize(
    ("change", "starts"),
    [
        ({"fresh_after_commit": True}, 1),
        ({"fresh_after_pause": 60}, 1),
        ({"fresh_after_pause": 200}, 0),
    ],
)
def test_a_fresh_start_is_made_at_the_prompt_after_a_commit_or_a_pause(home, change, starts):
    session = long("s").shell("git commit -m x", failed=True).turn().prompt().turn()
    session.shell("git add . && git commit -m x").turn().prompt().turn().turn()
    if "fresh_after_pause" in change:
        session.wait(hours=2).prompt().turn(cached=False)
    home.add(session)
    assert home.audit("whatif", change=change)["fresh_starts"] == starts


def test_levers_that_remove_the_same_tokens_do_not_add_up(home):
    home.add(long("s"))
    levers = {"compact_at": 100_000}, {"cap_result": 1000}
    apart = [home.audit("whatif", change=each)["saving_usd"] for each in levers]
    joint = home.audit("whatif", change=levers[0] | levers[1])["saving_usd"]
    assert max(apart) <= joint < 0.9 * sum(apart)


def test_a_smaller_context_is_priced_in_the_cheaper_tier(home):
    def session(size):
        return Claude(model="claude-sonnet-4-5").read("a.py", size=size).turn().turn()

    small = replayed(home, session(4000))
    assert replayed(home, session(900_000), cap_result=1000) == pytest.approx(small)


def test_subagents_effort_and_fast_mode_each_change_only_their_part(home):
    main = Claude(model="claude-opus-4-8").prompt()
    main.reply(write=10_000, output=4065, usage={"speed": "fast"})
    home.add(main, main.subagent("a").prompt().turn())

    def saving(**change):
        return home.audit("whatif", change=change)["saving_usd"]

    assert saving(subagent_model="claude-haiku-4-5") == pytest.approx(0.0382 * 2 / 3, rel=0.01)
    standard = 10_000 * 6.25e-6 + 4065 * 25e-6
    assert saving(fast=False) == pytest.approx(standard)
    assert saving(effort="medium") == pytest.approx(2000 * 50e-6, rel=0.01)


@pytest.mark.parametrize("seed", range(8))
def test_a_replay_without_a_change_gives_the_bill_and_none_gives_less_than_nothing(home, seed):
    chance, session = random.Random(seed), Claude().tools(idle=9000).prompt()
    for _ in range(60):
        cached = chance.random() < 0.9
        session.read(f"{chance.randrange(9)}.py", size=chance.randrange(60_000), cached=cached)
        if chance.random() < 0.2:
            session.shell("git commit").turn().wait(minutes=chance.randrange(90)).prompt()
        if chance.random() < 0.04:
            session.compact(chance.choice(["auto", "manual"]))
    home.add(session)
    assert home.audit("whatif", change={})["replayed_usd"] == home.totals()["cost_usd"]
    levers = {"compact_at": 70_000, "cap_result": 300, "fresh_after_commit": True}
    levers |= {"drop_mcp": ["idle"], "trim_startup": 10**6, "cache_ttl": "1h", "effort": "low"}
    for size in (2, 4, 7):
        result = home.audit("whatif", change=dict(chance.sample(sorted(levers.items()), size)))
        assert result["replayed_usd"] > 0 and result["saving_low_usd"] <= result["saving_usd"]


def test_a_loss_is_shown_as_one_and_labelled_an_estimate(home):
    home.add(Claude().turn().turn(), Claude("s2", model="unknown").turn())
    text = home.cli("whatif", "--all", "--days", "0", "--cache-ttl", "1h", "--drop-mcp", "x").stdout
    assert all(
        part in text for part in ("Loss", "estimate", "unpriced: 1 request", "no MCP server x")
    )


def test_a_small_cut_saves_its_own_tokens_and_moves_no_compaction(home):
    home.add(long("s", steps=120))
    found = [
        home.audit("whatif", change={"compact_at": 100_000, "trim_startup": tokens})
        for tokens in (1, 1001, 2001, 3001, 4001)
    ]
    steps = [b["saving_usd"] - a["saving_usd"] for a, b in pairwise(found)]
    assert min(steps) > 0 and max(steps) == pytest.approx(min(steps), rel=0.01)

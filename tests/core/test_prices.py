import sys

import pytest
from genai_prices import Usage, calc_price
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core import clock, price_library, price_list
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.events import Request
from agentctx.core.prices import PriceTable
from agentctx.core.settings import Settings
from agentctx.daemon import price_helper
from tests.support.transcripts import Claude, Codex

M = 1_000_000
tokens = st.integers(0, 150_000)


@given(
    st.sampled_from(["claude-opus-4-6", "claude-sonnet-4-5-20250929", "gpt-5.4", "gemini-2.5-pro"]),
    st.sampled_from(["2026-01-10T00:00Z", "2026-08-01T12:00Z"]),
    st.tuples(tokens, tokens, tokens, tokens, tokens),
)
def test_costs_equal_the_librarys(model, stamp, counts):
    fresh, read, short, hour, output = counts
    if "claude" not in model:
        short = hour = 0
    request = Request(0, clock.instant(stamp), 0, model, fresh, read, short + hour, hour, output)
    usage = Usage(
        input_tokens=request.context,
        cache_read_tokens=read,
        cache_write_tokens=short + hour,
        cache_write_1h_tokens=hour,
        output_tokens=output,
    )
    expected = calc_price(usage, model, genai_request_timestamp=clock.local(request.at, clock.UTC))
    assert PriceTable(Settings()).rates(request).cost(request) == expected.total_price * 10**12


@given(
    st.sampled_from(["claude-opus-4-6", "gpt-5.4", "gemini-2.5-pro", "deepseek-chat", "o3"]),
    st.sampled_from(["", "fast", "priority", "flex", "unheard"]),
    st.integers(clock.instant("2025-01-01T00:00Z"), clock.instant("2027-01-01T00:00Z")),
)
def test_a_models_table_has_the_librarys_rates_at_any_time(model, tier, at):
    expected = price_library.schedule(price_library._find(model), tier, clock.local(at, clock.UTC))
    assert price_list.schedule(model, tier, at) == expected


def test_a_copy_of_a_models_prices_serves_until_the_library_changes(tmp_path, monkeypatch):
    asked, model = [], "claude-opus-4-6"
    monkeypatch.setattr(price_list, "look_up", None)
    price_list.keep_copies(tmp_path, lambda name: asked.append(name) or price_library.listed(name))
    assert price_list.look_up(model) == price_list.look_up(model) == price_library.listed(model)
    assert len(asked) == 1
    next(tmp_path.glob("*.json")).write_text("[")
    assert price_list.look_up(model) == price_library.listed(model)
    monkeypatch.setattr(price_list, "release", lambda: ["newer"])
    price_list.look_up(model)
    assert len(asked) == 3


def test_the_daemons_helper_gives_the_same_prices_and_ends(monkeypatch):
    helper, expected = price_helper.PriceHelper(), price_library.listed("gpt-5.4")
    monkeypatch.delitem(sys.modules, "genai_prices")
    assert (helper.listed("gpt-5.4"), helper.listed("house-model")) == (expected, {})
    helper._process.kill()
    assert helper.listed("gpt-5.4") == expected
    assert helper.listed("house-model") == {}
    process = helper._process
    monkeypatch.setattr(price_helper, "LINGER_SECONDS", -1)
    helper.step()
    assert process.poll() is not None


@pytest.mark.parametrize(
    ("model", "priced"),
    [
        ("claude-sonnet-4-5[1m]", True),
        ("anthropic/claude-sonnet-4-5", True),
        ("claude-sonnet-4-5@20250929", True),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", True),
        ("claude-sonnet-4.5", True),
        ("claude-opus-4.6-1m", True),
        ("claude-sonnet-4.59", False),
        ("claude-sonnet-4-59", False),
        ("claude-opus-4-6-turbo", False),
        ("house-model", False),
        ("", False),
    ],
)
def test_only_exact_names_and_their_decorations_are_priced(model, priced):
    rates = PriceTable(Settings()).rates_for(model, "", clock.instant("2026-03-02"), 0)
    assert (rates is not None) == priced


def test_each_cache_class_has_its_price(home):
    home.add(Claude(at="2026-06-01T00:00Z").reply(input=M, read=M, write=3 * M, hour=M, output=M))
    assert home.totals()["cost_usd"] == pytest.approx(3 + 0.3 + 2 * 3.75 + 6 + 15)


def test_a_long_context_price_applies_only_to_the_long_request(home):
    session = Claude(model="claude-sonnet-4-5")
    home.add(session.reply(input=100_000, output=0).reply(input=300_000, output=0))
    table = PriceTable(Settings())
    rates = [table.rates_for(session.model, "", 1772442000000, n).input for n in (1, 300_000)]
    home.add(Codex().say().count(100_000, output=0).say().count(300_000, output=0))
    assert home.rows("agent", "cost_usd") == {
        "claude": pytest.approx((0.1 * rates[0] + 0.3 * rates[1]) / M),
        "codex": pytest.approx(0.1 * 2.5 + 0.3 * 5),
    }


def test_fast_mode_is_taken_from_the_transcript(home):
    for id, speed in (("plain", "standard"), ("fast", "fast")):
        session = Claude(id, model="claude-opus-4-8", at="2026-08-01T00:00Z")
        home.add(session.reply(input=1000, usage={"speed": speed}))
    costs = home.rows("session", "cost_usd")
    assert costs["fast"] > 1.5 * costs["plain"] > 0


def test_an_unknown_model_is_unpriced_until_the_user_prices_it(home):
    home.add(Claude(model="House-1").reply(input=M, read=M, output=M))
    assert (home.totals()["unpriced_requests"], home.run("usage")["unpriced_models"]) == (
        1,
        ["House-1"],
    )
    assert "unpriced" in home.cli("usage").stdout
    home.configure('[prices."house-1"]\ninput = 1\ncache_read = 0.25\noutput = 4')
    assert (home.totals()["cost_usd"], home.totals()["unpriced_requests"]) == (5.25, 0)


@pytest.mark.parametrize("prefix", ["AGENTCTX", "CRAM"])
@pytest.mark.parametrize(
    ("name", "value", "cost"),
    [
        ("PRICE_INPUT_PER_MTOK", "6", 6 + 0.6 + 7.5 + 15),
        ("CACHE_READ_MULT", "0.5", 3 + 1.5 + 3.75 + 15),
        ("CACHE_WRITE_MULT", "2", 3 + 0.3 + 6 + 15),
        ("PROVIDER", "openai", 2.5 + 1.25 + 2.5 + 15),
        ("PROVIDER", "local", 0),
    ],
)
def test_price_variables_hold_for_one_command_only(home, prefix, name, value, cost):
    home.add(Claude(at="2026-06-01T00:00Z").reply(input=M, read=M, write=M, output=M))
    env = {f"{prefix}_{name}": value}
    assert home.totals(env=env)["cost_usd"] == pytest.approx(cost)
    assert home.audit(env=env)["totals"] == home.totals(env=env)
    assert home.sql("SELECT cost FROM rollup") == [(22_050_000_000_000,)]
    assert home.audit()["totals"]["cost_usd"] == pytest.approx(22.05)


@pytest.mark.parametrize("value", ["cheap", "-1", "nan"])
def test_a_bad_variable_is_named(home, value):
    with pytest.raises(UsageError, match=f"CRAM_CACHE_READ_MULT={value}"):
        home.totals(env={"CRAM_CACHE_READ_MULT": value})


@pytest.mark.parametrize("text", ["prices = [", "[prices.m]\ninpt = 1", "[roots]\nvim = []"])
def test_bad_settings_are_refused_with_their_path(home, text):
    home.configure(text)
    with pytest.raises(AgentctxError, match=r"settings\.toml is not valid"):
        home.totals()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_can_be_saved_by_any_editor(home, encoding):
    home.write("Données/projects/p/s.jsonl", Claude().turn().data)
    home.configure('[roots]\r\nclaude = ["~/Données"]\r\n'.encode(encoding))
    assert home.totals()["requests"] == 1


def test_a_mode_without_a_listed_price_is_unpriced_and_batches_cost_half(home):
    home.add(
        Claude("fast", model="claude-haiku-4-5").reply(input=M, output=0, usage={"speed": "fast"})
    )
    home.add(
        Claude("batch", at="2026-11-01T00:00Z", model="claude-haiku-4-5").reply(
            input=M, output=0, usage={"service_tier": "batch"}
        )
    )
    assert (home.totals()["cost_usd"], home.totals()["unpriced_requests"]) == (0.5, 1)
    home.configure('[prices."claude-haiku-4-5:fast"]\ninput = 6\noutput = 30')
    assert home.rows("session", "cost_usd") == {"fast": 6, "batch": 0.5}


def test_a_users_price_also_covers_the_dated_name(home):
    home.add(Claude(model="vendor/claude-sonnet-4-5-20250929").reply(input=1000, output=0))
    home.configure('[prices."claude-sonnet-4-5"]\ninput = 1\noutput = 1')
    assert home.totals()["cost_usd"] == 0.001


def test_cram_s_default_provider_keeps_the_one_hour_price(home):
    home.add(Claude(at="2026-06-01T00:00Z").reply(write=M, hour=M, output=0))
    assert home.totals(env={"CRAM_PROVIDER": "anthropic"})["cost_usd"] == 6


@pytest.mark.parametrize(
    ("model", "tier", "day", "input"),
    [
        ("gpt-5.4", "priority", "2026-04-01", 5),  # Before the list has the tier.
        ("gpt-5.5", "fast", "2026-06-01", 12.5),
        ("gpt-6-astra", "ultrafast", "2026-12-01", None),
        ("gpt-5.4", "never-heard-of", "2026-12-01", None),
        ("claude-opus-4-8", "us", "2026-12-01", 5.5),
        ("claude-opus-5-6", "us+fast", "2026-12-01", 8.8),
        ("claude-opus-4-8", "moon", "2026-12-01", None),
        ("gemini-3.1-pro-preview-customtools", "", "2026-12-01", 2),
    ],
)
def test_a_tier_has_its_own_price_or_none(model, tier, day, input):
    rates = PriceTable(Settings()).rates_for(model, tier, clock.instant(day), 0)
    assert (rates and rates.input / M) == input


def test_a_users_price_is_scaled_for_a_listed_tier_and_never_taken_for_an_unlisted_one(home):
    home.configure("[prices.gpt-5.4]\ninput = 1\noutput = 1")
    for tier in ("priority", "unheard"):
        home.add(Codex(tier).add("turn_context", service_tier=tier).say().count(1000, output=0))
    assert home.rows("session", "cost_usd") == {"priority": 0.002, "unheard": 0}
    assert home.totals()["unpriced_requests"] == 1


def test_us_only_inference_and_web_searches_are_billed_in_every_view(home):
    usage = {"inference_geo": "us", "server_tool_use": {"web_search_requests": 3}}
    home.add(Claude().reply(input=1000, output=0, usage=usage))
    audit, cost = home.audit(), pytest.approx(0.0033 + 0.03)
    assert home.totals()["cost_usd"] == audit["totals"]["cost_usd"] == cost
    assert sum(line["cost_usd"] for line in audit["ledger"]) == cost
    assert home.json("export", "--out", "all.csv")["totals"]["cost_usd"] == cost


def test_a_price_is_found_under_its_spoken_name_and_one_that_matches_nothing_is_named(home):
    home.add(Claude(model="claude-sonnet-4-5-20250929").reply(input=1000, output=0))
    price = "\ninput = 1\noutput = 1\n"
    home.configure(f"[prices.claude-sonnet-4.5]{price}[prices.claude-sonet-4]{price}")
    assert home.totals()["cost_usd"] == 0.001
    assert "No stored request matches claude-sonet-4 under" in home.cli("usage").stdout
    assert "not valid" not in home.cli("config").stdout + home.cli("doctor", code=0).stdout

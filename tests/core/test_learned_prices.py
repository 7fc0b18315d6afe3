import random

import pytest

from agentctx.core.events import CostRecord
from agentctx.core.price_solver import solve
from agentctx.core.rates import Rates, per_token
from tests.support.transcripts import Claude

M = 1_000_000
NEW = "claude-kettle-9"
ALL = [True] * 5


def records(dice, rates, count, searches=0):
    for at in range(count):
        write = dice.randint(1000, 90_000)
        usage = dice.randint(1, 500), dice.randint(10**4, 10**7), write, dice.randint(0, write)
        free = CostRecord(at, NEW, *usage, dice.randint(100, 90_000), dice.randint(0, searches), 0)
        yield CostRecord(
            *(getattr(free, name) for name in free.__struct_fields__[:-1]), rates.cost(free)
        )


@pytest.mark.parametrize("seed", range(40))
def test_any_rates_are_found_exactly_or_not_at_all(seed):
    dice = random.Random(seed)
    rates = per_token(*(dice.randint(1, 3000) / 100 for _ in range(5)), dice.choice([10, 14]))
    found = list(records(dice, rates, 8, searches=3))
    assert solve(found, ALL, anthropic=True) == rates
    for count in range(1, 6):
        assert solve(found[:count], ALL, anthropic=True) in (None, rates)


@pytest.mark.parametrize("read", [0.7, 0.35])
def test_one_record_is_enough_for_rates_in_the_usual_proportions(read):
    rates = per_token(7, 35, read, 8.75, 14, None)
    assert solve(list(records(random.Random(1), rates, 1)), ALL, anthropic=True) == rates


def test_records_with_a_hidden_surcharge_are_outvoted():
    dice, rates = random.Random(2), per_token(7, 35, 0.35, 8.75, 14, None)
    odd = records(dice, Rates._make(2 * rate for rate in rates), 2)
    assert solve([*records(dice, rates, 9), *odd], ALL, anthropic=True) == rates


def test_a_rate_that_no_record_shows_is_not_guessed():
    shown = [
        CostRecord(n, "m", 1000 * n, 0, 0, 0, n * n, 0, n * M * (1000 + 3 * n)) for n in (1, 2, 3)
    ]
    assert solve(shown, [True, False, False, False, True], anthropic=False).output == 3 * M
    assert solve(shown, [True, True, False, False, True], anthropic=False) is None


def costed(id="s1", model=NEW, factor=1, guessed=False, **usage):
    session = Claude(id, model=model).reply(
        input=31, read=812_345, write=20_117, output=977, usage=usage
    )
    cost = factor * (31 * 7 + 812_345 * 0.35 + 20_117 * 8.75 + 977 * 35) / M
    totals = {"inputTokens": 31, "cacheReadInputTokens": 812_345, "outputTokens": 977}
    totals |= {"cacheCreationInputTokens": 20_117, "costUSD": cost}
    state = {"modelUsage": {f"{model}[1m]": totals}, "hasUnknownModelCost": guessed}
    return session.add("cost-state", **state), cost


def test_a_new_model_is_priced_from_claude_codes_own_record_and_says_so(home):
    home.add(Claude("other", model=NEW).reply(output=M))
    assert home.totals()["unpriced_requests"] == 1
    session, cost = costed()
    home.add(session)
    assert home.rows("session", "cost_usd") == pytest.approx({"s1": cost, "other": 35})
    assert home.audit()["totals"] == home.totals()
    assert home.audit()["learned_models"] == [NEW]
    assert f"cost records: the price of {NEW}." in " ".join(home.cli("usage").stdout.split())

    home.configure(f"[prices.{NEW}]\ninput = 1\noutput = 2")
    assert (home.rows("session", "cost_usd")["other"], home.run("usage")["learned_models"]) == (
        2,
        [],
    )
    home.configure("")
    assert home.rows("session", "cost_usd")["other"] == 35


def test_a_listed_price_is_preferred_and_a_guess_teaches_nothing(home):
    home.add(costed(guessed=True)[0], costed("s2", "claude-sonnet-4-6")[0])
    usage = home.run("usage")
    assert (usage["unpriced_models"], usage["learned_models"]) == ([NEW], [])


def test_a_session_in_fast_mode_teaches_only_that_modes_price(home):
    session, cost = costed(factor=2, speed="fast")
    home.add(session, Claude("plain", model=NEW).reply(output=M))
    assert (home.totals()["cost_usd"], home.totals()["unpriced_requests"]) == (
        pytest.approx(cost),
        1,
    )
    assert home.run("usage")["learned_models"] == [f"{NEW}:fast"]

import pytest
from freezegun import freeze_time

from agentctx.core.totals import PICO
from agentctx.models.access import daily, tariff
from agentctx.models.budget import Budget
from agentctx.models.pricing import ASSUMED
from agentctx.models.protocol import ModelError, OverBudget
from tests.models.server import ask, given
from tests.support.home import until

pytestmark = pytest.mark.usefixtures("keys")
PRICED = '[prices."proxy/custom"]\ninput = 0\noutput = 1000\n'  # A tenth of a cent a token.


def test_a_call_whose_worst_case_does_not_fit_is_never_made(home, server):
    home.configure(PRICED)
    budget = Budget(0.15)
    for _ in range(2):
        ask(home, "proxy/custom", budget=budget)
    with pytest.raises(OverBudget, match=r"\$0.10, and \$0.07 of \$0.15"):
        ask(home, "proxy/custom", budget=budget)
    assert (len(server.requests), budget.spent_usd, daily(given(home)).spent_usd) == (2, 0.08, 0)


def test_the_daily_budget_holds_across_processes(home, server):
    home.configure(PRICED + '[models]\nmodel = "proxy/custom"\nmax_usd = 0.6')
    server.script = ["stall"] * 4
    processes = [home.spawn("models", "--test") for _ in range(4)]
    until(lambda: [each.poll() for each in processes].count(1) == 2 and len(server.requests) > 1)
    assert len(server.requests) == 2
    for process in processes:
        process.kill()
    assert daily(given(home)).spent_usd == 0.512  # Those that were killed may have been billed.


def test_a_new_day_starts_afresh_and_gets_no_refund_from_the_last(home):
    budget = daily(given(home))
    with freeze_time("2026-03-01 23:59", ignore=["anthropic", "openai"]) as clock:
        hold = budget.reserve(PICO)
        clock.tick(120)
        budget.reserve(PICO)
        budget.settle(hold, 0)
        assert budget.spent_usd == 1


def test_an_unpriced_model_is_charged_at_a_high_price(home):
    budget = Budget(1)
    usage = ask(home, "proxy/custom", budget=budget).usage
    assert (usage.cost, usage.unpriced_requests) == (0, 1)
    assert budget.spent_usd == ASSUMED.cost(usage) / PICO


def test_unreported_usage_is_charged_in_full(home, server):
    home.configure(PRICED)
    server.script, budget = [(200, {}, {"choices": [{"message": {"content": "Hi."}}]})], Budget(1)
    assert ask(home, "proxy/custom", budget=budget).usage is None
    assert budget.spent_usd == 0.1


def test_only_local_models_and_the_mock_are_free(home):
    for name in ("mock", "ollama/mistral", "lmstudio/gpt-4o"):
        assert ask(home, name, budget=Budget(0)).usage.cost == 0
    with pytest.raises(OverBudget):
        ask(home, "gemini/gemini-2.5-flash", budget=Budget(0), CRAM_PROVIDER="local")


def test_a_damaged_count_is_not_taken_for_zero(home):
    home.write(home.folders.data / "model-spending", "junk")
    with pytest.raises(ModelError, match="Remove it"):
        ask(home, "proxy/custom")


@pytest.mark.parametrize("alias", ["haiku", "sonnet", "opus"])
def test_an_alias_of_claude_code_is_held_at_a_listed_price(home, alias):
    assert tariff(f"cli/{alias}", given(home)).rates()

import random
from datetime import datetime

import pytest

from agentctx.views import limits as views
from agentctx.views.render import text
from tests.subscription.support import (
    OPENED,
    RESET,
    claude_works,
    codex,
    limits,
    points,
    read,
    work,
)
from tests.support.subscriber import ELSEWHERE, Habits, Subscriber


def test_points_that_no_request_explains_were_used_elsewhere(home):
    home.add(work(codex(), range(1, 21)), work(codex("t2", 90, "/work/lid"), range(36, 46)))
    result = limits(home)
    (window,) = result["windows"]
    assert points(window) == {"t1": 20, "t2": 10, "elsewhere": 15}
    assert [each["project"] for each in window["projects"]] == ["/work/kettle", "/work/lid"]
    assert result["limits"][0]["usd_per_point"] == pytest.approx(0.25, rel=0.02)
    assert "/work" not in str(limits(home, redact=True))


def test_a_window_that_was_opened_elsewhere_takes_nothing_from_the_first_session(home):
    home.add(work(codex(), range(15, 60, 5)))
    assert points(limits(home)["windows"][0]) == {"t1": 45, "elsewhere": 10}


def test_the_last_request_takes_only_what_was_left(home):
    last = read(codex("last", 30).say().count(270_000, output=0), 100)
    home.add(work(codex(), [*range(4, 97, 4), 99]), last)
    assert points(limits(home)["windows"][0]) == {"t1": 99, "last": 1, "elsewhere": 0}


def test_two_accounts_keep_their_own_sessions(home):
    other = {"resets_at": RESET + 3600, "plan_type": "team"}
    home.add(work(codex("t1", 70), range(1, 21)), work(codex("t2", 71), range(2, 41, 2), **other))
    found = [points(each) for each in limits(home)["windows"]]
    assert found == [{"t1": 20, "elsewhere": 0}, {"t2": 40, "elsewhere": 0}]


def test_a_model_with_a_limit_of_its_own_takes_nothing_from_the_main_one(home):
    home.add(work(codex(), range(1, 21)), work(codex("t2", 1), range(1, 16), limit_id="spark"))
    found = {each["limit"]: points(each) for each in limits(home)["windows"]}
    assert found == {None: {"t1": 20, "elsewhere": 0}, "spark": {"t2": 15, "elsewhere": 0}}


def test_a_session_on_an_api_key_is_found_to_take_nothing(home):
    keyed = codex("key", 20)
    for _ in range(20):
        keyed.wait(seconds=58).say().count(100_000, output=0)
    home.add(work(codex(), range(1, 61)), keyed)
    assert points(limits(home)["windows"][0])["key"] <= 1


def test_the_forecast_has_a_range_and_counts_the_requests_since_the_reading(home):
    session = work(work(codex(), range(1, 21), seconds=298), range(21, 51))
    home.add(session)
    forecast = limits(home, 130)["windows"][0]["forecast"]
    # The last half hour took 30 points, the last hour 36, and all 130 minutes 50.
    times = (datetime.fromisoformat(forecast[key]) for key in ("earliest", "runs_out_at", "latest"))
    left = [(time - OPENED).total_seconds() / 60 - 130 for time in times]
    assert left == pytest.approx([50, 50 / 36 * 60, 130], abs=1)
    assert limits(home, 250)["windows"][0]["forecast"]["runs_out_at"] is None
    for _ in range(5):
        session.say().count(100_000, output=0)
    home.add(session)
    (window,) = limits(home, 131)["windows"]
    assert (window["used_percent"], round(window["forecast"]["used_percent"])) == (50, 55)


def test_work_that_goes_on_with_credits_was_not_stopped_and_takes_no_points(home):
    home.add(work(codex(), range(5, 101, 5)), work(codex("paid", 30), [100] * 30))
    result = limits(home)
    assert points(result["windows"][0]) == {"t1": 100, "elsewhere": 0}
    assert result["windows"][0]["ran_out_at"] and result["limits"][0]["stopped"] == 0


def test_with_no_readings_it_says_how_to_get_them(home):
    assert [each["agent"] for each in limits(home)["missing"]] == ["claude", "codex"]
    session = claude_works(home, "s1", [])
    home.add(session.reply(input=1))
    shown = " ".join(home.cli("limits").stdout.split())
    assert "agentctx connect claude --statusline" in shown and "Codex" not in shown


@pytest.mark.parametrize(
    ("agent", "seed", "habits"),
    [
        ("codex", 1, Habits(days=6)),
        ("codex", 4, Habits(days=8, new_model_on=5)),
        ("codex", 4, Habits(cut_after=6)),
        pytest.param("claude", 2, Habits(days=5), marks=pytest.mark.slow),
    ],
    ids=["steady", "a heavier model", "a cut", "status lines"],
)
def test_a_simulated_history_gives_its_truth_and_adds_up(home, agent, seed, habits):
    subscriber = Subscriber(agent, seed, habits).move_into(home)
    result = home.run("limits", days=0)
    for (_, part), errors in subscriber.errors(result).items():
        assert max(map(abs, errors)) <= (3 if part == ELSEWHERE else 1.5)
    for window in result["windows"]:
        local = pytest.approx(window["used_percent"] - window["elsewhere_points"], abs=0.2)
        for parts in window["sessions"], window["projects"], window["causes"]:
            assert sum(each["points"] for each in parts) == local
            assert all(each["points"] >= 0 for each in parts)
    if subscriber.cut_at is None:
        assert result["changes"] == []
    else:
        (cut,) = (each for each in result["changes"] if each["minutes"] == 300)
        assert cut["ratio"] == pytest.approx(2 / 3, abs=0.04)
        assert abs(datetime.fromisoformat(cut["at"]).timestamp() - subscriber.cut_at) < 5 * 3600


@pytest.mark.parametrize("seed", range(8))
def test_readings_that_make_no_sense_still_add_up(home, seed):
    rng = random.Random(seed)
    for number in range(rng.randint(1, 6)):
        session, used = codex(f"t{number}", rng.randint(0, 900)), 0
        session.add("turn_context", model=rng.choice(["gpt-5.4", "unheard-of"]))
        window = {"resets_at": RESET + rng.choice([0, 9, 3600, 18_000, 40_000])}
        window["minutes"] = rng.choice([300, 300, 300, None, 1])
        for _ in range(rng.randint(1, 40)):
            session.wait(seconds=rng.choice([0, 30, 900, -60]))
            if rng.random() < 0.8:
                session.say().count(rng.choice([1, 10**4, 10**7]))
            used = rng.choice([used, used + 1, used + 2.5, used + 9, used / 2])
            read(session, used, week=rng.choice([None, used // 3]), **window)
        home.add(session)
    result = limits(home, rng.randint(0, 1000))
    for window in result["windows"]:
        if window["elsewhere_points"] is not None:
            parts = [window["elsewhere_points"], *(each["points"] for each in window["sessions"])]
            assert min(parts) >= 0 and sum(parts) == pytest.approx(window["used_percent"], abs=0.1)
    assert "Subscription limits" in text.render(views.limits(result))

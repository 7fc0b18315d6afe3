import pytest
from freezegun import freeze_time
from hypothesis import given
from hypothesis import strategies as st

from agentctx.audit import sessions
from agentctx.views.totals import tokens
from tests.support.home import samples
from tests.support.transcripts import Claude, Codex

M = 1_000_000
JUNE = "2026-06-01T00:00Z"


def lines(result):
    """Every line of the ledger, by its path."""
    found = {}

    def walk(prefix, children):
        for line in children:
            found[prefix + line.get("cause", line["label"])] = line
            walk(f"{prefix}{line.get('cause', line['label'])} > ", line.get("children", ()))

    walk("", result["ledger"])
    return found


def assert_adds_up(home, **scope):
    result, usage = home.audit(**scope), home.totals(**scope)
    assert result["totals"] == usage
    whole = {"tokens": tokens(usage), "cost_usd": usage["cost_usd"], "children": result["ledger"]}
    for line in [whole, *lines(result).values()]:
        assert min(line["tokens"], line["cost_usd"]) >= 0
        if line is whole or "children" in line:
            assert sum(child["tokens"] for child in line["children"]) == line["tokens"]
            costs = [child["cost_usd"] for child in line["children"]]
            assert sum(costs) == pytest.approx(line["cost_usd"], abs=1e-10)
    assert sum(finding["cost_usd"] for finding in result["findings"]) <= usage["cost_usd"] + 1e-10
    replay = home.audit("whatif", change={}, **scope)
    assert replay["actual_usd"] == replay["replayed_usd"] == usage["cost_usd"]


count = st.sampled_from([0, 1, 900]) | st.integers(0, 120_000)
step = st.tuples(
    st.sampled_from("read edit shell raw raw prompt compact tools pause switch subagent".split()),
    st.tuples(count, count, count, count, count),
)


def perform(script):
    made = [Claude()]
    for number, (action, (a, b, c, d, e)) in enumerate(script):
        session = made[-1]
        if action in ("read", "edit", "shell"):
            getattr(session, action)(f"f{a % 2}", size=b, failed=c % 3 == 0, cached=d % 4 > 0)
        elif action == "raw":
            session.reply(input=a, read=b, write=c + d, hour=d, output=e)
        elif action == "prompt":
            session.prompt("x" * a)
        elif action == "compact":
            session.compact()
        elif action == "tools":
            session.tools(one=a, two=b)
        elif action == "pause":
            session.wait(seconds=a)
        elif action == "switch":
            session.model = ["claude-opus-4-6", "claude-haiku-4-5", "unknown"][a % 3]
        else:
            made.append(session.subagent(f"a{number}"))
    return made


@given(st.lists(step, min_size=3, max_size=30))
def test_any_history_adds_up_to_its_usage_in_any_period(home, script):
    scratch = home.another()
    scratch.add(*perform(script))
    for scope in ({}, {"since": "2026-03-03"}, {"until": "2026-03-02"}):
        assert_adds_up(scratch, **scope)


@given(st.lists(step, min_size=3, max_size=30), st.integers(1, 9000))
def test_cutting_tokens_from_any_history_never_costs_more_or_less_than_nothing(home, script, cap):
    scratch = home.another()
    scratch.add(*perform(script))
    result = scratch.audit("whatif", change={"cap_result": cap, "drop_mcp": ["one"]})
    assert 0 <= result["replayed_usd"] <= result["actual_usd"]
    assert scratch.audit("whatif", change={"compact_at": cap * 9})["replayed_usd"] >= 0


@pytest.mark.parametrize("sample", samples("*/*/totals.json"))
def test_every_sample_home_adds_up(home, sample):
    home.fill_from(sample)
    assert_adds_up(home)


@pytest.mark.parametrize("sample", samples("homes/long/totals.json"))
def test_the_long_sample_has_its_known_figures(home, sample):
    home.fill_from(sample)
    result = home.audit()
    metrics, cost = result["metrics"], result["totals"]["cost_usd"]
    assert (round(cost, 2), metrics["cache_breaks"], metrics["repeated_files"]) == (50.69, 7, 29)
    assert (round(metrics["cache_break_write_share"], 2), metrics["redundant_reads"]) == (0.31, 6)
    assert lines(result)["unattributed"]["cost_usd"] < 0.05 * cost


def test_a_result_is_written_once_and_then_read_until_compaction(home):
    home.add(Claude(at=JUNE).read("a.py", size=8000).turn().turn().turn().compact().turn().turn())
    found = lines(home.audit())
    assert found["file_reads > a.py"]["tokens"] == 3 * 2000
    assert found["file_reads"]["cost_usd"] == pytest.approx(2000 * (3.75 + 2 * 0.3) / M)
    assert found["startup"]["tokens"] == 6 * 10_000
    assert found["compaction > summaries"]["tokens"] == 2 * 1000
    assert found["unattributed"]["tokens"] == 0


def test_growth_that_nothing_explains_is_unattributed(home):
    session = Claude().read("a.py", size=400)
    session.pending += 50_000
    home.add(session.turn())
    found = lines(home.audit())
    assert found["unattributed"]["tokens"] > 49_000 > 1000 > found["file_reads"]["tokens"]


def test_each_cause_opens_down_to_its_file_command_or_server(home):
    session = Claude().tools(tracker=4000).prompt().shell("uv run pytest -x").shell("rg lid")
    session.shell("cat a.py b.py").turn("mcp__tracker__list").edit("c.py").turn()
    home.add(session, session.subagent("a").read("d.py").turn())
    assert set(lines(home.audit())) >= {
        "startup > system prompt",
        "startup > tool schemas > tracker",
        "user_prompts",
        "shell_output > uv run pytest",
        "searches > rg",
        "file_reads > a.py",
        "file_reads > b.py",
        "mcp_results > tracker > list",
        "model_output > edits > c.py",
        "subagents > file reads > d.py",
    }


@pytest.mark.parametrize(
    ("happen", "hourly", "cause"),
    [
        (lambda s: s.wait(minutes=6), False, "idle past the TTL"),
        (lambda s: s.wait(minutes=6), True, "unexplained"),
        (lambda s: s.wait(minutes=61), True, "idle past the TTL"),
        (lambda s: setattr(s, "model", "claude-opus-4-6"), False, "model switch"),
        (lambda s: s.tools(one=10, two=10), False, "tool list changed"),
        (lambda s: s.compact(), False, "compaction"),
    ],
)
def test_a_cache_break_has_its_likely_cause(home, happen, hourly, cause):
    session = Claude().tools(one=10).turn(hourly=hourly).turn(hourly=hourly)
    happen(session)
    home.add(session.turn(cached=False).turn())
    assert [row["cause"] for row in home.audit("layer", name="cache")["rows"]] == [cause]
    assert home.audit()["metrics"]["cache_breaks"] == (cause != "compaction")


def test_a_break_costs_the_write_less_the_read_that_it_replaced(home):
    home.add(Claude(at=JUNE).turn().turn().wait(minutes=9).turn(cached=False))
    result = home.audit()
    assert lines(result)["cache_rebuilds"]["tokens"] == 10_050
    assert result["metrics"]["cache_break_extra_usd"] == pytest.approx(10_050 * 3.45 / M)


def test_a_cache_that_needs_no_writes_can_break_too(home):
    thread = Codex().say().count(9000).say().count(9100, cached=8960).say().count(9200, cached=128)
    home.add(thread)
    assert [row["tokens"] for row in home.audit("layer", name="cache")["rows"]] == [9100 - 128]


def test_days_cut_a_session_by_the_time_of_each_request(home):
    home.add(Claude().read("a.py").wait(days=10).turn().turn())
    with freeze_time("2026-03-13"):
        assert [home.audit(days=days)["totals"]["requests"] for days in (1, 30)] == [2, 3]
        assert home.audit(days=1)["metrics"]["reads"] == 0
        assert lines(home.audit(days=1))["file_reads"]["tokens"] == 2 * 100


def test_only_sessions_that_changed_are_replayed(home, monkeypatch):
    growing = Claude("growing").turn()
    home.add(Claude("done").turn(), growing)
    home.audit()
    replayed, replay = [], sessions.replay
    monkeypatch.setattr(sessions, "replay", lambda *a: replayed.append(a[1].native) or replay(*a))
    home.add(growing.turn())
    assert (home.audit()["totals"]["requests"], replayed) == (3, ["growing"])

import json

import pytest

from agentctx.audit.comparison import t_quantile
from tests.support.home import git, repository
from tests.support.transcripts import Claude

EVERYTHING = ["--all", "--days", "0"]
MARKUP = "<img src=x onerror=alert(1)>|[a](b)`*"


def wasteful(id="s1", name="secret", **where):
    session = Claude(id, f"/work/{name}", **where).tools(**{name: 900})
    session.read(f"{name}.py", size=40_000).read("b.py").read("b.py").turn("Skill", skill=name)
    for _ in range(3):
        session.shell(f"make {name}", failed=True)
    for _ in range(4):
        session.edit(f"{name}.md")
    return session.wait(minutes=9).turn(cached=False)


def test_the_waterfall_has_every_request_and_blames_the_call_that_caused_the_waste(home):
    session = Claude("abc").shell("make", size=40_000).read("a.py").turn().turn()
    home.add(Claude("abd", at="2026-01-01T00:00Z").turn(), session, session.subagent("x").turn())
    result = home.json("audit", "--session", "last")
    assert result == home.json("audit", "--session", "ABC")
    main, helper = result["threads"]
    assert [(t["role"], len(t["requests"])) for t in (main, helper)] == [
        ("main", 4),
        ("subagent", 1),
    ]
    assert [request["delta"] for request in main["requests"]] == [None, 10_050, 150, 50]
    costs = [request["cost_usd"] for thread in (main, helper) for request in thread["requests"]]
    assert sum(costs) == pytest.approx(home.rows("session", "cost_usd")["abc"])
    (waste,) = result["waste"]
    blamed = [
        waste[name] for name in ("subject", "turn", "tokens", "later_requests", "carried_tokens")
    ]
    assert blamed == ["make", 1, 10_000, 3, 30_000]


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ("orientation", {"session": "a", "reads_before_first_edit": 3}),
        ("repeated", {"file": "secret.py", "sessions": 2}),
        ("redundant", {"subject": "b.py", "count": 2}),
        ("carried", {"subject": "secret.py", "count": 2}),
        ("retries", {"subject": "make secret", "count": 6, "retries": 4}),
        ("churn", {"subject": "secret.md", "count": 2}),
        ("cache", {"cause": "idle past the TTL", "idle_seconds": 542}),
        ("startup", {"subject": "system prompt and tools, not itemised"}),
    ],
)
def test_each_layer_lists_its_worst_offender_first(home, layer, expected):
    home.add(wasteful("a"), wasteful("b"))
    assert home.audit("layer", name=layer)["rows"][0].items() >= expected.items()
    assert (
        str(next(iter(expected.values())))
        in home.cli("audit", *EVERYTHING, "--layer", layer).stdout
    )


@pytest.mark.parametrize(
    "sides",
    [("before", "after"), ("branch:old", "new"), ("..2026-03-02", "2026-03-03..2026-03-09")],
)
def test_checkouts_branches_and_periods_compare_with_sample_size_and_spread(home, sides):
    git(repository(home.path / "before"), "worktree", "add", "../after")
    for number in range(5):
        old = Claude(f"old{number}", home.path / "before", branch="old")
        for file in range(8 + number):
            old.read(f"{file}.py")
        new = Claude(f"new{number}", home.path / "after", "2026-03-04T00:00Z", "new").read("a.py")
        home.add(old.edit("a.py"), new.edit("a.py"))
    rows = {
        row["metric"]: row for row in home.json("audit", *EVERYTHING, "--compare", *sides)["rows"]
    }
    reads = rows["reads_before_first_edit"]
    assert (reads["a"]["n"], reads["a"]["mean"], reads["a"]["quartiles"]) == (5, 10, [9, 11])
    assert reads["interval_95"] == pytest.approx([-9 - 1.963, -9 + 1.963], abs=0.01)
    assert (reads["verdict"], rows["edits"]["verdict"]) == ("lower", "unclear")


def test_a_comparison_of_few_sessions_gives_no_verdict(home):
    home.add(wasteful("a", branch="old"), wasteful("b", branch="new"))
    assert {row["verdict"] for row in home.audit("compare", a="old", b="new")["rows"]} == {
        "too few"
    }


@pytest.mark.parametrize(
    ("freedom", "tabled"), [(1, 12.706), (4, 2.776), (30, 2.042), (5000, 1.96)]
)
def test_students_quantile_matches_the_tables(freedom, tabled):
    assert t_quantile(freedom, 0.95) == pytest.approx(tabled, abs=0.002)


def test_a_report_goes_to_standard_output_or_to_a_file_by_its_ending(home):
    home.add(wasteful(name=MARKUP))
    printed = home.cli("audit", "--report", *EVERYTHING).stdout
    assert printed.startswith("# Token audit")
    home.cli("audit", *EVERYTHING, "--report", "my reports/a.md")
    assert (home.path / "my reports/a.md").read_text() == printed
    assert home.json("audit", *EVERYTHING, "--report", "a.HTML")["file"] == "a.HTML"
    page = (home.path / "a.HTML").read_text()
    assert ("&lt;img" in page, "<img" in page) == (True, False)
    assert "\\<img src=x onerror=alert(1)\\>\\|\\[a\\](b)\\`\\*" in printed
    assert "<img" not in printed.replace("\\<", "")
    assert "Cannot write" in home.cli("audit", "--report", "a.HTML/b", code=1).stderr


@pytest.mark.parametrize(
    ("op", "params"),
    [
        ("audit", {"everywhere": False, "repo": "/work/secret"}),
        ("session", {"id": "a"}),
        ("compare", {"a": "secret", "b": "main"}),
        ("report", {}),
        ("explorer", {}),
        *(("layer", {"name": name}) for name in ("repeated", "retries", "churn", "startup")),
    ],
)
def test_redaction_hides_paths_commands_and_names(home, op, params):
    home.add(wasteful("a", branch="secret"), wasteful("b"))
    home.write(".claude/projects/secret/bad.jsonl", "?\n")
    assert "secret" in json.dumps(home.audit(op, **params))
    assert "secret" not in json.dumps(home.audit(op, redact=True, **params))


def test_redaction_hides_a_model_name_that_identifies_an_account(home):
    home.add(Claude(model="arn:aws:bedrock:eu:123456789012:profile/x").turn())
    for op, params in (("audit", {}), ("session", {"id": "s1"})):
        assert "123456789012" not in json.dumps(home.audit(op, redact=True, **params))


def test_a_mistyped_checkout_is_refused_but_a_removed_one_is_compared(home):
    repo = repository(home.path / "app")
    home.add(Claude("a", repo).turn(), Claude("b", repo / ".worktrees/gone").turn().turn())
    assert "not a folder" in home.cli("audit", "--compare", "./aftr", ".", cwd=repo, code=2).stderr
    result = home.audit("compare", cwd=repo, a=".", b="./.worktrees/gone")
    assert [result[side]["totals"]["requests"] for side in "ab"] == [1, 2]


def test_an_empty_period_is_not_told_to_widen_the_days(home):
    home.add(Claude("a", repo := repository(home.path / "app")).turn())
    said = home.cli("audit", "--compare", "2001-01-01", "2001-01-02..", cwd=repo).stdout
    assert "No sessions." in said
    assert "--days" not in said

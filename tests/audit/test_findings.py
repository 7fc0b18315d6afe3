import pytest

from tests.support.transcripts import Claude, Codex


def clean(id="s1"):
    session = Claude(id).tools(tracker=900).prompt().turn("mcp__tracker__list").read(f"{id}.py")
    session.shell("pytest", failed=True).edit(f"{id}.py").read(f"{id}.py").shell("pytest")
    return session.turn()


def repeat(session, times, act):
    for number in range(times):
        act(session, number)
    return session.turn()


CASES = {
    "repeated-reads": lambda: [clean(id).read("guide.md").turn() for id in "ab"],
    "high-orientation": lambda: [
        repeat(Claude(), 9, lambda s, n: s.shell(f"cat {n}")).edit("z").turn()
    ],
    "oversized-results": lambda: [clean().shell("make", size=30_000).turn()],
    "cache-blind": lambda: [Claude().turn().turn(cached=False).turn(cached=False)],
    "retry-loops": lambda: [repeat(clean(), 3, lambda s, n: s.shell(f"make {n}", failed=True))],
    "edit-churn": lambda: [repeat(clean(), 5, lambda s, n: s.edit("a.py"))],
    "context-bloat": lambda: [repeat(clean(), 20, lambda s, n: s.shell(f"make {n}", size=16_000))],
    "redundant-reads": lambda: [repeat(clean(), 3, lambda s, n: s.read("a.py"))],
    "same-command-retry-loops": lambda: [
        repeat(clean(), 3, lambda s, n: s.shell("make", failed=True))
    ],
    "idle-cache-rebuilds": lambda: [clean().wait(minutes=20).turn(cached=False)],
    "cache-break-storms": lambda: [repeat(clean(), 3, lambda s, n: s.turn(cached=False))],
    "unused-mcp-servers": lambda: [Claude().tools(browser=9000).turn().turn()],
    "heavy-startup": lambda: [Claude().tools(big=120_000).turn("mcp__big__go").turn()],
}


def test_a_clean_history_yields_no_findings(home):
    home.add(*(clean(f"s{number}") for number in range(6)), Claude("short").turn())
    home.add(Codex().run("cat a.py", 5000).say().count(5100, cached=4992))
    assert home.audit()["findings"] == []


@pytest.mark.parametrize("id", CASES)
def test_each_kind_of_waste_yields_its_finding_and_no_other(home, id):
    home.add(*CASES[id]())
    (finding,) = [each for each in home.audit()["findings"] if each["tokens"]]
    assert finding["id"] == id
    assert all(finding[name] for name in ("evidence", "fix", "verify", "sample_size", "cost_usd"))
    assert finding["basis"] in ("measured", "estimated")


def test_findings_are_ranked_and_share_no_token(home):
    for id in "ab":
        home.add(repeat(clean(id), 3, lambda s, n: s.read("big.md", size=60_000)))
    result = home.audit()
    costs = {finding["id"]: finding["cost_usd"] for finding in result["findings"]}
    assert list(costs.values()) == sorted(costs.values(), reverse=True)
    about_reads = [costs[id] for id in ("redundant-reads", "oversized-results", "repeated-reads")]
    (reads,) = (line["cost_usd"] for line in result["ledger"] if line["cause"] == "file_reads")
    assert 0.8 * reads < sum(about_reads) <= reads


def edit_in_subagent(session):
    session.helper = session.subagent("a").edit("a.py")
    session.wait(seconds=9)


@pytest.mark.parametrize(
    ("first", "between", "second", "redundant"),
    [
        ({}, lambda s: None, {}, 1),
        ({}, lambda s: None, {"offset": 10, "limit": 5}, 1),
        ({}, lambda s: s.edit("a.py", failed=True), {}, 1),
        ({}, lambda s: s.edit("a.py"), {}, 0),
        ({}, lambda s: s.shell("sed -i s/a/b/ a.py"), {}, 0),
        ({}, edit_in_subagent, {}, 0),
        ({}, lambda s: s.compact(), {}, 0),
        ({}, lambda s: s.shell("./generate"), {"size": 900}, 0),
        ({}, lambda s: s.shell("git checkout other"), {"limit": 5}, 0),
        ({}, lambda s: s.shell("make > a.py"), {}, 0),
        ({}, lambda s: s.shell("pytest a.py 2>&1"), {}, 1),
        ({"pages": "1-5"}, lambda s: None, {"pages": "6-10"}, 0),
        ({}, lambda s: None, {"offset": 2001}, 0),
        ({"limit": 50}, lambda s: None, {"offset": 40, "limit": 50}, 0),
        ({"limit": 50}, lambda s: None, {}, 0),
        ({"failed": True}, lambda s: None, {"limit": 5}, 0),
    ],
)
def test_a_read_is_redundant_only_if_its_lines_are_still_in_context(
    home, first, between, second, redundant
):
    session = Claude().read("a.py", **first)
    between(session)
    home.add(session.read("a.py", **second).turn(), getattr(session, "helper", session))
    assert home.audit()["metrics"]["redundant_reads"] == redundant


def test_running_a_failing_test_again_after_an_edit_is_no_retry(home):
    home.add(repeat(Claude(), 3, lambda s, n: s.shell("pytest", failed=True).edit(f"{n}.py")))
    metrics = home.audit()["metrics"]
    assert (metrics["failed_calls"], metrics["retries"]) == (3, 0)


def test_headline_metrics_follow_their_definitions(home):
    editing = Claude("a").read("a.py").read("b.py").edit("a.py").edit("a.py").read("c.py")
    home.add(editing, Claude("b").read("a.py").shell("pytest | tail"))
    metrics = home.audit()["metrics"]
    effective = [1.25 * 10_000] + [0.1 * (10_000 + 150 * n) + 1.25 * 150 for n in range(4)]
    assert metrics["pre_edit_share"] == pytest.approx(sum(effective[:2]) / sum(effective))
    expected = {
        "sessions": 2,
        "reads_before_first_edit": 1.5,
        "edits_per_session": 1,
        "read_to_edit_ratio": 1,
        "edit_churn": 0.5,
        "repeated_files": 1,
        "cache_engagement": 1,
        "startup_context": 10_000,
        "pre_edit_preliminary": True,
    }
    assert {name: metrics[name] for name in expected} == expected


@pytest.mark.parametrize("prefix", ["AGENTCTX", "CRAM"])
def test_thresholds_come_from_the_environment_then_the_settings(home, prefix):
    home.add(Claude().read("a.py", size=5000).turn())
    assert home.audit()["metrics"]["oversized_results"] == 0
    home.configure("[audit]\nbig_result_bytes = 1000")
    assert home.audit()["metrics"]["oversized_results"] == 1
    env = {f"{prefix}_AUDIT_BIG_RESULT_BYTES": "6000", f"{prefix}_AUDIT_TOK_PER_FILE": "70"}
    metrics = home.audit(env=env)["metrics"]
    assert (metrics["oversized_results"], metrics["orientation_tokens_estimate"]) == (0, 70)


def test_a_failure_after_a_subagents_edit_is_no_retry(home):
    session = Claude().shell("pytest", failed=True)
    home.add(
        session.subagent("a").edit("a.py"), session.wait(seconds=9).shell("pytest", failed=True)
    )
    assert home.audit()["metrics"]["retries"] == 0

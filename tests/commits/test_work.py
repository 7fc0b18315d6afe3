"""Pull requests and branches, and the audit of one piece of work."""

import json
import re

import pytest

from tests.commits.clone import REST


@pytest.fixture
def topic(clone):
    """A branch with a commit of three requests, and a review of one. Other work is on main."""
    clone.session("s0").write("c.py").commit("Unrelated")
    clone.git("checkout", "-b", "topic")
    session = clone.session("s1", "topic").read("a.py").write("a.py")
    session.commit("Add <b>lids</b> for @ada | all")
    clone.session("s2", "topic").read("a.py")
    clone.git("checkout", "main")
    clone.wait(days=1)
    return session


def pulls(clone):
    return clone.usage("pr", repo=str(clone.path))


@pytest.mark.parametrize(
    "message",
    [
        "Merge pull request #12 from acme/topic\n\nLids",
        "Merge branch 'topic' into 'main'\n\nLids\n\nSee merge request acme/shop!12",
        "Merged in topic (pull request #12)\n\nLids",
    ],
)
def test_a_merge_names_its_pull_request(clone, topic, message):
    clone.git("merge", "--no-ff", "topic", "-m", message)
    clone.session("s3", "topic").turn()  # Still on the branch, after its work was done.
    rows = pulls(clone)
    assert {key: row["requests"] for key, row in rows.items()} == {"#12": 4, REST: 3}
    assert (rows["#12"]["title"], rows["#12"]["sessions"]) == ("Lids", ["s1", "s2"])
    assert clone.audit("commit", "HEAD")["totals"]["requests"] == 3


def test_a_squash_on_a_server_is_found_after_the_branch_is_forgotten(clone, topic):
    topic.open_pull(12)
    clone.wait(days=9)
    tree = clone.git("rev-parse", "topic^{tree}")
    other = {"GIT_AUTHOR_NAME": "ada-l", "GIT_AUTHOR_EMAIL": "1@noreply.invalid"}
    squash = clone.git("commit-tree", tree, "-p", "main", "-m", "Lids (#12)", **other)
    clone.git("merge", squash)
    clone.git("branch", "-D", "topic")
    clone.forget_old_commits()
    assert clone.links()[squash] == {"s1": "edits"}
    assert pulls(clone)["#12"]["requests"] == 5


@pytest.mark.parametrize("source", ["command", "record", "fetch"])
def test_an_open_pull_request(clone, topic, source):
    if source == "command":
        topic.open_pull(12)
    elif source == "record":
        topic.lines.append({"type": "pr-link", "prNumber": 12, "prRepository": "acme/shop"})
    else:
        clone.git("branch", "pr/12", "topic")
    row = pulls(clone)["#12"]
    assert (row["merged"], row["commits"]) == (False, [clone.git("rev-parse", "topic")])
    assert row["basis"] == ("git" if source == "fetch" else "transcript")


def test_a_pull_request_in_another_repository_is_not_this_ones(clone, topic):
    clone.git("remote", "add", "origin", "https://example.invalid/acme/shop.git")
    topic.open_pull(12, "acme/docs")
    assert list(pulls(clone)) == [REST]


def test_a_branch_is_what_usage_says_and_a_range_is_its_commits(clone, topic):
    result = clone.audit("branch", "topic")
    row = next(row for row in clone.run("usage", by="branch")["rows"] if row["key"] == "topic")
    assert {"key": "topic", **result["totals"]} == row
    assert sum(line["cost_usd"] for line in result["ledger"]) == pytest.approx(row["cost_usd"])
    assert clone.audit("commit", "main..topic")["totals"]["requests"] == 3


def test_a_branch_that_the_agent_did_not_record_is_found_by_its_commits(clone):
    session = clone.session("s1").write("a.py")
    clone.git("checkout", "-b", "late")
    session.commit("On a new branch")
    assert clone.audit("branch", "late")["totals"]["requests"] == 2


def test_the_report_is_fit_for_others_to_read(clone, topic):
    clone.git("checkout", "topic")
    clone.session("s3", "topic").write("private.py").commit("Embarrassing")
    clone.git("reset", "--hard", "HEAD~")
    topic.open_pull(12)
    clone.home.add(*clone.sessions)
    clone.home.cli("audit", "--pr", "#12", "--report", "cost.md", cwd=clone.path)
    text = (clone.path / "cost.md").read_text()
    assert "in 3 sessions: 7 requests" in text
    assert r"Add \<b\>lids\</b\> for \@ada \| all" in text
    assert "Committed, but on no branch now | 2 |" in text
    for private in (str(clone.home.path), "a.py", "private.py", "Embarrassing", "s1"):
        assert private not in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "shown"),
    [
        ("usage --by pr", r"PR +Merged +Title(?s:.*)webshop#2 .*Simplify"),
        ("usage --by commit", r"\[reverted\](?s:.*)\(rest\) +In no commit"),
        ("audit --pr 2", r"pull request #2: Simplify(?s:.*)Where it went"),
    ],
)
def test_the_demo_has_commits_and_pull_requests(home, args, shown):
    assert re.search(shown, home.cli(*args.split(), "--demo").stdout)


def test_redact_hides_what_names_the_work(clone, topic):
    topic.open_pull(12)
    result = clone.audit("pr", "12", redact=True)
    assert [row["subject"] for row in result["commits"]] == ["subject 1"]
    for private in ("lids", "topic", "shop", clone.git("rev-parse", "topic")[:7]):
        assert private not in json.dumps(result)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("audit --commit nonesuch", "names no commit here"),
        ("audit --commit=--all", "names no commit here"),
        ("audit --pr 99", "git fetch"),
        ("audit --pr lids", "takes a pull request's number"),
        ("audit --branch nonesuch", "There is no branch"),
        ("audit --branch *", "There is no branch"),
        ("audit --pr 1 --commit HEAD", "only one of"),
        ("audit --pr 1 --all", "about one repository"),
        ("audit --commit HEAD --repo ..", "not in a git repository"),
    ],
)
def test_a_mistake_gets_its_cause(clone, args, said):
    clone.home.add(clone.session("s1").turn())
    assert said in clone.home.cli(*args.split(), cwd=clone.path, code=2).stderr


def test_a_commit_without_a_session_says_so(clone):
    clone.home.add(clone.session("s1").turn())
    assert "No session" in clone.home.cli("audit", "--commit", "HEAD", cwd=clone.path).stdout

"""Which sessions a commit is linked to, and which requests it pays for."""

import json
import random

import pytest

from agentctx.core.events import Result
from agentctx.ingest.sources.git_output import noted
from tests.commits.clone import REST
from tests.support.transcripts import Codex, Gemini, mixed_history

COLLEAGUE = {"GIT_AUTHOR_NAME": "Bo", "GIT_AUTHOR_EMAIL": "bo@example.invalid"}


def test_each_link_says_what_it_rests_on(clone):
    printed = clone.session("s1").write("a.py").commit("Printed")
    quiet = clone.session("s2").write("a.py").commit("Quiet", "-q")
    clone.session("s3").write("a.py")
    by_hand = clone.commit("By hand")
    clone.session("s4").read("b.py").shell("python rewrite.py")
    clone.change("b.py")
    scripted = clone.commit("Scripted")
    clone.change("c.py")
    clone.commit("No agent")
    assert clone.links() == {
        printed: {"s1": "id"},
        quiet: {"s2": "time"},
        by_hand: {"s3": "edits"},
        scripted: {"s4": "nearby"},
    }
    row = clone.usage()[printed]
    assert (row["sessions"], row["basis"], row["subject"]) == (["s1"], "id", "Printed")


def test_requests_go_to_the_commit_that_they_led_to(clone):
    session = clone.session("s1").read("a.py").turn()  # A question, which prepares the change.
    first = session.prompt().write("a.py").write("scratch.txt").run("rm scratch.txt", str)
    (clone.path / "scratch.txt").unlink()
    first = session.commit("First")
    session.turn().prompt().write("b.py").shell("pytest").turn()
    second = clone.commit("Second")
    session.prompt().turn()
    assert clone.requests() == {first: 7, second: 3, REST: 1}


def test_work_that_is_committed_in_parts_is_split_by_its_files(clone):
    clone.session("s1").read("a.py").read("c.py").write("a.py").write("b.py")
    clone.git("commit", "-m", "Only b", "b.py")
    only_b, only_a = clone.head(), clone.commit("Only a")
    assert clone.requests() == {only_a: 3, only_b: 1, REST: 0}


def test_two_sessions_share_a_commit_and_an_earlier_one_has_no_part(clone):
    earlier = clone.session("s1").write("a.py").commit("Earlier")
    clone.session("s2").write("a.py")
    both = clone.session("s3").write("b.py").commit("Both")
    assert clone.links() == {earlier: {"s1": "id"}, both: {"s2": "edits", "s3": "id"}}
    row = clone.usage()[both]
    assert sum(link["cost_usd"] for link in row["links"]) == pytest.approx(row["cost_usd"])


def test_a_colleagues_commit_and_a_tools_branch_are_not_linked(clone):
    clone.session("s1").write("a.py")
    tree = clone.git("stash", "create") + "^{tree}"
    clone.git("branch", "snapshots", clone.git("commit-tree", tree, "-m", "Snapshot"))
    clone.git("branch", "bo", clone.git("commit-tree", tree, "-p", "HEAD", "-m", "Bo", **COLLEAGUE))
    assert clone.fates() == {"uncommitted": 1}


def test_a_trailer_links_nothing(clone):
    clone.session("s1").write("a.py")
    clone.git("checkout", ".")
    clone.change("b.py")
    clone.commit("Other work\n\nSession-Id: s1\nAgent-Session: s1")
    assert clone.links() == {}


def test_a_commit_in_another_worktree_takes_no_edit(clone):
    other = clone.home.path / "second tree"
    clone.git("worktree", "add", "-b", "topic", other)
    clone.session("s1", "topic", other).write("a.py")
    clone.session("s2").write("a.py")
    here, there = clone.commit("Here"), clone.commit("There", cwd=other)
    assert clone.links() == {here: {"s2": "edits"}, there: {"s1": "edits"}}
    assert clone.home.json("audit", "--commit", "HEAD", cwd=other)["work"]["name"] == there


@pytest.mark.parametrize("command", ["git restore a.py", "git checkout -- .", "git reset --hard"])
def test_discarded_edits_reach_no_commit(clone, command):
    clone.session("s1").write("a.py").run(command, lambda: clone.git(*command.split()[1:]))
    later = clone.session("s2").write("a.py").commit("Another way")
    assert clone.links() == {later: {"s2": "id"}}
    assert clone.fates() == {"kept": 2, "uncommitted": 2}


@pytest.mark.parametrize(("days", "fate"), [(2, "kept"), (4, "uncommitted")])
def test_an_edit_waits_over_a_weekend(clone, days, fate):
    clone.session("s1").write("größe 1.py")
    clone.wait(days=days)
    clone.commit("Later")
    assert clone.fates() == {fate: 1}


def test_an_old_log_that_is_printed_links_nothing(clone):
    clone.change("a.py")
    old = clone.commit("By hand")
    clone.session("s1").run("./show-log", lambda: f"[main {old[:7]}] By hand")
    assert clone.links() == {}


def test_a_call_that_waited_meanwhile_does_not_take_a_printed_commit(clone):
    waiting, other = clone.session("s1"), clone.session("s2")
    waiting.run("git commit -q", lambda: other.write("a.py").commit("Meanwhile") and "")
    assert clone.links() == {clone.head(): {"s2": "id"}}


def test_codex_and_gemini_are_linked_too(clone):
    clone.session("s1").turn()
    clone.change("a.py")
    first = clone.commit("First")
    codex = Codex("t1", clone.path, clone.now.isoformat()).run("git commit -am First", 900)
    codex.lines[-1]["payload"]["output"] += f"\n[main {first[:7]}] First\n"
    gemini = Gemini("g1", clone.path, clone.wait(hours=1).isoformat()).prompt()
    gemini.reply({"input": 900, "output": 9}, "run_shell_command", command="git commit -qam Second")
    clone.now = gemini.now
    clone.change("b.py")
    clone.git("commit", "-am", "Second")
    clone.home.add(codex, gemini.wait(seconds=5).reply({"input": 950, "output": 9}))
    assert clone.links() == {first: {"t1": "id"}, clone.head(): {"g1": "time"}}


def test_a_period_or_an_agent_narrows_the_cost_and_changes_no_link(clone):
    session = clone.session("s1").write("a.py")
    clone.wait(days=1)
    commit = session.commit("Next day")
    assert clone.requests(until="2026-03-02") == {commit: 1, REST: 0}
    assert clone.requests(since="2026-03-03") == {commit: 1, REST: 0}
    assert clone.requests(agent="codex") == {}


def test_links_outlive_transcripts_and_follow_forget(clone):
    commit = clone.session("s1").write("a.py").commit("Kept")
    before = clone.usage()
    clone.home.add(clone.sessions.pop()).unlink()
    assert clone.home.run("usage", by="commit")["rows"] == list(before.values())
    clone.home.cli("forget", "--session", "s1", "--yes")
    assert commit not in clone.home.cli("usage", "--by", "commit", "--json").stdout


def test_spend_outside_git_is_the_rest(home):
    home.add(*mixed_history())
    result = home.run("usage", by="commit")
    assert [{name: row[name] for name in result["totals"]} for row in result["rows"]] == [
        result["totals"]
    ]
    assert [row["key"] for row in result["fates"]] == ["no_repository"]


@pytest.mark.parametrize("seed", range(3))
def test_rows_add_up_and_each_audit_agrees_with_its_row(clone, seed):
    rng, session = random.Random(seed), clone.session("s0")
    for step in range(12):
        session.write(rng.choice(["a.py", "b.py", f"new{step}.py"]))
        match rng.randrange(7):
            case 0:
                session = clone.session(f"s{step + 1}")
            case 1:
                session.commit(f"Step {step}", *rng.choice([[], ["-q"], ["--amend"]]))
            case 2:
                clone.commit(f"Step {step} (#{step})")
            case 3:
                session.commit(f"Step {step}")
                clone.git(*rng.choice(["revert HEAD", "reset --hard HEAD~", "reset HEAD~"]).split())
            case 4:
                session.turn().prompt()
    for by in ("commit", "pr"):
        for key, row in list(clone.usage(by, repo=str(clone.path)).items())[:-1][-2:]:
            totals = clone.audit(by, key)["totals"]
            assert totals == {name: row[name] for name in totals}


@pytest.mark.parametrize(
    ("text", "commits", "pull"),
    [
        ("lint ok\r\n[fix/a 1a2b3c4] Fix\r\n", [("fix/a", "1a2b3c4")], ""),
        ("[main (root-commit) 1a2b3c4d] Begin", [("main", "1a2b3c4d")], ""),
        (json.dumps({"output": "ok\n[detached HEAD 1a2b3c4] X"}), [("detached", "1a2b3c4")], ""),
        ("Output: [main 1a2b3c4] Fix", [("main", "1a2b3c4")], ""),
        ("values[index 1234567] = 1", [], ""),
        ("https://example.invalid/acme/Shop/pull/12\r\n", [], "shop#12"),
        ("https://example.invalid/acme/shop/-/merge_requests/3", [], "shop#3"),
        ("https://example.invalid/acme/shop/pull/new/topic", [], ""),
    ],
)
def test_what_is_kept_of_an_output(text, commits, pull):
    result = noted(Result(0, 0, 0, 0), text)
    assert (list(result.commits), result.pull) == (commits, pull)

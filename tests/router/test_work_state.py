"""What a handoff says of the work: to-dos, the plan, what was accepted, and the working tree."""

import json
import random

import pytest

from agentctx.core import tokens
from agentctx.core.conversation import Conversation, Entry
from agentctx.core.events import Call, Target
from agentctx.router import assents
from agentctx.router.handoff import background, brief, restoration
from tests.router.test_handoff import KEY, Work, handoff, section
from tests.support.home import git, repository
from tests.support.transcripts import Codex

OPTIONS = "Ways:\n\n1. Glue the lid.\n2. Weld the lid.\n   It lasts.\n3. Buy one.\n\n"


def said(text, kind="typed"):
    return Entry(kind, text, 0)


def called(tool, result="ok", failed=False, kind="other", path="", **args):
    targets = (Target(kind, f"/app/{path}"),) if path else ()
    call = Call(0, 0, 0, tool, kind, targets=targets, command=args.get("command", ""))
    return Entry("tool", result, 0, call, json.dumps(args), failed)


def talk(*entries):
    return Conversation("claude", "s1", "/app", [said("Mend the kettle."), *entries])


def rows(name, done="completed", **more):
    return [{name: "Boil", "status": done, **more}, {name: "Pour", "status": "in_progress"}]


LISTS = {
    "whole": [
        called("TodoWrite", todos=[{"content": "Old"}]),
        called("todowrite", todos=rows("content")),
    ],
    "steps": [
        called("update_plan", plan=rows("step")),
        called("update_plan", failed=True, plan=[]),
    ],
    "described": [called("write_todos", todos=rows("description", "cancelled"))],
    "titled": [called("TodoList", todos=rows("title", "done")), called("TodoList")],
    "ticked": [called("update_todo", todos="- [x] Boil\n- [ ] Pour")],
    "merged": [
        called("todo_write", todos=rows("content", "pending", id="b")),
        called("todo_write", merge=True, todos=[{"id": "b", "status": "completed"}]),
    ],
    "one by one": [
        called("TaskCreate", "Task #7 created", subject="Boil"),
        called("TaskCreate", "Task #8 created", subject="Pour"),
        called("TaskUpdate", taskId="7", status="completed"),
    ],
    "listed": [called("TaskList", "#1 [completed] Boil\n#2 [pending] Pour")],
    "in a table": [
        called("sql", query="INSERT INTO todos (id, title) VALUES ('b', 'Boil'), ('p', 'Pour')"),
        called("sql", query="UPDATE todos SET status = 'done' WHERE id = 'b'"),
    ],
}


@pytest.mark.parametrize("shape", LISTS)
def test_open_to_dos_are_kept_however_the_agent_lists_them(shape):
    heading, *items = section(brief(talk(*LISTS[shape])).text, "Open to-dos").splitlines()
    assert "1 more closed" in heading and [each.split("] ")[1] for each in items] == ["Pour"]


def test_a_transcripts_sql_opens_no_file_and_ends(tmp_path):
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT x FROM n"
    begin = "UPDATE todos SET status = status"
    odd = [
        called("sql", query=f"{begin}; {each}") for each in (f"ATTACH '{tmp_path}/a' AS a", endless)
    ]
    assert "Pour" in brief(talk(*LISTS["in a table"], *odd)).text and not [*tmp_path.iterdir()]


PLANS = {
    "given": [called("exit_plan_mode", "User approved.", plan="Weld it.")],
    "in the result": [called("ExitPlanMode", "Exited.\n## Approved Plan:\nWeld it.")],
    "handed on": [said("Implement the following plan:\n\nWeld it.", "approval")],
    "proposed": [
        said("<proposed_plan>Weld it.</proposed_plan>", "reply"),
        said("Implement the plan."),
    ],
    "in a file": [
        called("write_file", kind="edit", path="plans/a.md", content="Tape it."),
        called("replace", kind="edit", path="plans/a.md", old_string="Tape", new_string="Weld"),
        called("exit_plan_mode", "Plan approved."),
        said("Plan approved.", "approval"),
    ],
}


@pytest.mark.parametrize("shape", PLANS)
def test_the_last_approved_plan_is_the_one_in_force(shape):
    first = (
        called("ExitPlanMode", "User has approved", plan="Glue it."),
        said("Glue it.", "approval"),
    )
    refused = called("exit_plan_mode", "Plan execution was not approved.", plan="Buy one.")
    text = brief(talk(*first, *PLANS[shape], refused)).text
    assert "Weld it." in section(text, "The agent's plan (approved")
    assert "Glue" not in text and "Buy" not in text


def test_a_plan_without_an_answer_is_not_called_approved():
    text = brief(talk(called("ExitPlanMode", "", plan=f"Weld it with {KEY}."))).text
    assert "Weld it with ***" in section(text, "The agent's plan (no approval")


def test_each_yes_comes_after_what_it_accepted():
    turns = [(said(f"Shall I {it}?", "reply"), said("yes")) for it in ("glue it", "paint it")]
    entries = [*turns[0], *turns[1], said("Is it red?", "reply"), said("Why is the sky blue?")]
    conversation = talk(*entries, said("Done.", "reply"))
    for text in (brief(conversation).text, background(conversation)):
        assert "glue it?\n```\n\n**2.** yes" in text and "paint it?\n```\n\n**3.** yes" in text
        assert "Is it red?" not in text
    assert "Shall I" not in restoration(conversation)


@pytest.mark.parametrize(
    ("message", "kept", "dropped"),
    [
        ("let's do 2", ["Weld the lid", "It lasts"], ["Glue", "Buy"]),
        ("1+3", ["Glue", "Buy"], ["Weld"]),
        ("can we just implement all of them?", ["Glue", "Weld", "Buy"], []),
    ],
)
def test_a_choice_comes_with_the_options_that_it_names(message, kept, dropped):
    reply = OPTIONS + "Lids are many.\n" * 200 + "Which one?"
    text = brief(talk(said(reply, "reply"), said(message), said("Done.", "reply"))).text
    quoted = section(text, "What the user")
    assert all(each in quoted for each in [*kept, "Which one?"])
    assert not any(each in quoted for each in dropped)


def test_a_long_paste_crowds_out_neither_the_proposal_nor_the_to_dos():
    paste, offer = (
        said("line of a log\n" * 5000),
        said("Lids are many. " * 200 + "Weld it?", "reply"),
    )
    text = brief(talk(paste, offer, said("yes"), *LISTS["steps"]), 1500).text
    assert "Weld it?" in section(text, "What the user") and "Pour" in section(text, "Open to-dos")


def test_an_option_is_found_in_the_reply_before_a_question_about_it():
    assert "Weld the lid" in assents.excerpt("ok, do 2", [OPTIONS, "It takes a day."], 600)


def test_a_wider_run_settles_a_failure_and_the_latest_keeps_its_findings():
    findings = "".join(f"[lint] a.go:{n}:1: bad\n[lint] \treturn error\n" for n in range(9))
    narrow = called("Bash", "FAIL", True, "shell", command="go test ./lid/ -run Fit")
    wide = called("Bash", kind="shell", command="go vet ./... && go test ./...")
    lint = called("Bash", findings, kind="shell", command="mise run lint | tail -30")
    edit = called("Edit", "Error: not found", True, "edit", "lid.go")
    failures = section(brief(talk(narrow, wide, lint, edit)).text, "Open failures")
    assert failures.count(": bad") == 9 and "go test" not in failures and "lid.go" in failures


def test_files_that_were_read_or_named_are_listed_and_line_numbers_are_not():
    grep = called("Grep", "a/lid.go:4: x\nb/other.go:1: x", kind="search")
    reply = said("See lid.go:491, a/made_up.go:7 and commit 3c20da5.", "reply")
    text = brief(
        talk(called("Read", kind="read", path="a/pot.go"), grep, reply, said("x" * 500, "reply"))
    ).text
    assert section(text, "Other files").split("`")[1::2] == ["a/lid.go", "a/pot.go", "b/other.go"]
    assert "Exact values" not in text


def test_the_uncommitted_files_are_those_of_the_checkout_in_which_the_session_worked(home):
    repo, tree = repository(home.path / "repo"), home.path / "tree"
    for name in ("lid.py", "old.py"):
        (repo / name).write_text("1")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Add")
    work = Work(cwd=repo).prompt().edit("lid.py")
    assert section(handoff(home, work)["text"], "Uncommitted").endswith("\nNothing.\n")
    git(repo, "worktree", "add", "-b", "fit", tree)
    git(tree, "rm", "old.py")
    for name, text in {"lid.py": "2", "né w.py": "3", "brief.md": ""}.items():
        (tree / name).write_text(text)
    text = handoff(home, work.turn("Edit", file_path=f"{tree}/né w.py"))["text"]
    assert section(text, "Uncommitted").replace(f"{tree}/", "").splitlines() == [
        " now on `fit`",
        *["- `né w.py` (new)", "- `lid.py` (modified)", "- `old.py` (deleted, staged)"],
    ]


def test_a_forked_subagent_has_its_request_and_is_found_by_its_id(home):
    parent = Codex("parent").say("Mend the lid.", "user").say().count(5)
    fork = parent.fork(
        "helper", source={"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    )
    home.add(parent, fork.say("Review the lid.", "user").say().count(9))
    text = home.run("handoff", session="help")["text"]
    assert "Review the lid." in section(text, "What this subagent was asked")


@pytest.mark.parametrize("seed", range(10))
def test_odd_arguments_break_neither_the_budget_nor_the_masking(seed):
    chance = random.Random(seed)
    texts = ["yes", "do 2", OPTIONS, "Shall I?", "```\n", "é" * 900, f"\x1b[2J {KEY}", "\ud800", ""]
    names = "todos plan content status subject taskId query merge id description".split()

    def value(depth=0):
        if depth > 2 or chance.random() < 0.4:
            return chance.choice([*texts, None, 7])
        if chance.random() < 0.5:
            return [value(depth + 1) for _ in range(3)]
        return {name: value(depth + 1) for name in chance.sample(names, 3)}

    entries = []
    for _ in range(25):
        tool = chance.choice(["TodoWrite", "TaskCreate", "TaskUpdate", "ExitPlanMode", "sql"])
        entries.append(called(tool, **{name: value() for name in chance.sample(names, 3)}))
        entries += (said(chance.choice(texts), kind) for kind in ("reply", "typed"))
    for budget in (300, 900, 4000):
        text = brief(talk(*entries), budget).text
        assert tokens.estimate(text) <= budget and KEY[:12] not in text and "\x1b" not in text

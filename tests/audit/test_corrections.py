import random

import pytest

from agentctx.audit.learning import command_diff, corrections, lessons, runs, successes
from agentctx.core import shell
from agentctx.core.events import Call, Item, Result
from agentctx.ingest.sources.failures import errors_in
from agentctx.store.timelines import Timeline

NO_TAG = "package kettle/it: build constraints exclude all Go files in /repo/it"
NO_KEY = "--- FAIL: TestLid\n    lid_test.go:7: commit: cannot auto-sign commit\nFAIL"
NO_PORT = "--- FAIL: TestSpout\npanic: failed to listen on a port\nFAIL"


def timeline_of(*steps):
    """A step is a command, which exits with 1 if it begins with "!", and its output after "=>".

    None is a word from the user.
    """
    timeline = Timeline("s", True, "/repo")
    for n, step in enumerate(steps):
        if step is None:
            timeline.events.append(Item(n, n, "prompt"))
            continue
        (command, _, output), failed = step.lstrip("!").partition(" => "), step[0] == "!"
        effect = shell.classify(command, "/repo")
        timeline.events.append(
            Call(n, n, n, "Bash", effect.kind, 0, effect.targets, command, "/repo")
        )
        timeline.results[n] = Result(n, n, n, 9, failed, errors=errors_in(output, failed))
    return timeline


def lessons_of(*sessions):
    found = [corrections.find_corrections(timeline_of(*steps)) for steps in sessions]
    cases = [(str(n), each) for n, made in enumerate(found) for each in made]
    return [each.gotcha for each in lessons.find_lessons(cases, "/home/u")]


def learned(*steps):
    return [each["text"] for each in lessons_of(steps, steps)]


@pytest.mark.parametrize(
    "failed, worked, way",
    [
        ("pytest -q", "PYTHONPATH=src pytest -q 2>&1", "with `PYTHONPATH=src`"),
        ("pytest", "export PYTHONPATH=/repo/src && timeout 60 pytest", "with `PYTHONPATH=src`"),
        ("pytest a.py", "uv run pytest a.py", "through `uv run pytest`"),
        ("python -m pytest", "/repo/.venv/bin/pytest", "through `.venv/bin/pytest`"),
        ("pytest", ". .venv/bin/activate; pytest", "after `source .venv/bin/activate`"),
        ("npm test", "pnpm test", "through `pnpm`"),
        ("npm ci", "npm ci --legacy-peer-deps", "with `--legacy-peer-deps`"),
        ("cargo test", "bash -lc 'cargo test --features db'", "with `--features db`"),
        ("node web/build.js", "cd web && node build.js", "from `web/`"),
    ],
)
def test_a_variant_that_works_is_a_lesson(failed, worked, way):
    [text] = learned(f"!{failed}", "ls", "git status", worked)
    assert text.partition(" fails, run it ")[2] == way


@pytest.mark.parametrize(
    "steps",
    [
        ["pytest"],
        ["timeout 99 pytest"],
        ["pytest tests/a.py"],
        ["pytest -k lid"],
        ["pytest --no-cov tests/a.py"],
        ["pytest --version"],
        ["pytest --deselect=a"],
        ["SKIP=slow pytest"],
        ["which pytest"],
        ["A=1 pytest | tail"],
        ["A=1 pytest || true"],
        ["A=1 pytest &"],
        ["cd /elsewhere && pytest"],
        ["sed -i s/a/b/ a.py", "A=1 pytest"],
        ["pip install attrs", "A=1 pytest"],
        [None, "A=1 pytest"],
        ["!A=1 pytest", "A=1 pytest"],
    ],
    ids=str,
)
def test_a_success_with_another_explanation_is_no_lesson(steps):
    assert learned("!pytest", *steps) == []


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("rm build", "rm -r build"),
        ("git clean", "git clean -dx"),
        ("cp a b", "cp -rf a b"),
        ("terraform apply", "terraform apply -auto-approve"),
        ("git fetch", "GIT_SSL_NO_VERIFY=1 git fetch"),
        ("npm ci", "NODE_TLS_REJECT_UNAUTHORIZED=0 npm ci"),
        ("git rebase main", "git rebase -Xtheirs main"),
        ("apt install jq", "sudo apt install jq"),
    ],
)
def test_overriding_a_safeguard_is_no_lesson(failed, worked):
    assert learned(f"!{failed} => error: cannot do that", worked) == []


def test_a_lesson_keeps_the_id_under_which_its_verdict_was_stored():
    steps = "!cargo test", "cd web && A=1 cargo test --features db"
    assert lessons_of(steps, steps)[0]["id"] == "L-be9b93"


def test_retries_that_fail_for_a_new_reason_teach_if_the_same_error_went():
    first = (
        f"cd /repo && go test ./it/ -run Lid 2>&1 | tail -20 => {NO_TAG}",
        "head -5 it/lid_test.go",
        f"cd /repo && go test -tags=integration ./it/... -run Lid -v 2>&1 | tail -40 => {NO_PORT}",
    )
    second = f"!go vet ./it => {NO_TAG}", None, "go vet -tags integration ./it ./cmd; echo $?"
    [lesson] = lessons_of(first, second)
    assert lesson["text"] == "If `go` fails, run it with `-tags=integration`"
    assert {each["outcome"] for each in lesson["evidence"]} == {"worked", "other error"}
    assert lessons_of(second, second) == []  # Neither shows that the option alone did it.
    assert lessons_of(first, [f"!go vet ./it => {NO_KEY}", *second[1:]]) == []


def test_of_several_changes_only_the_one_that_sessions_share_is_learned():
    first = (
        f"go build ./... && go test ./... 2>&1 | tail -50 => {NO_KEY}",
        "go build ./... && GIT_CONFIG_GLOBAL=/dev/null go test ./... -count=1 2>&1 | tail => ok",
    )
    second = (
        f"!go test ./... => {NO_KEY}\n{NO_PORT}",
        f"!env GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 go test ./... => {NO_PORT}",
    )
    [lesson] = lessons_of(first, second)
    assert lesson["text"] == "If `go test` fails, run it with `GIT_CONFIG_GLOBAL=/dev/null`"


@pytest.mark.parametrize(
    "steps",
    [
        [f"A=1 go test ./... | tail => {NO_KEY}"],
        ["A=1 go test ./... | grep Spout"],
        ["A=1 go test ./... > log; echo done"],
        ["A=1 go test ./cmd"],
        ["go test -race ./..."],
        ["GOOS=windows go test ./..."],
        ["git config commit.gpgSign false && A=1 go test ./..."],
        ["A=1 go vet ./..."],
    ],
    ids=str,
)
def test_an_error_that_stayed_or_may_only_be_out_of_sight_is_no_lesson(steps):
    assert learned(f"go test ./... | tail => {NO_KEY}", *steps) == []


def test_a_list_teaches_nothing_of_one_command_if_another_may_have_failed():
    assert learned(f"!make lint && go test ./... => {NO_KEY}", "A=1 go test ./...") == []


def test_only_general_commands_that_succeeded_count_as_usual():
    steps = [
        "mise run test:ci 2>&1 | tail -5 => ok",
        "cd /repo && go vet ./... && uv run pytest -q",
        f"go test ./... | tail => {NO_KEY}",
        *("!make lint", "make check | grep x", "make deploy", "cd web && npm test"),
        *("go test ./secret/plan", "go test -run Merger ./...", "KEY=abc make test"),
        *("make test --token=hunter2", "/home/u/bin/make test", "curl example.com"),
    ]
    found = list(successes.find_successes(timeline_of(*steps)))
    assert found == ["mise run test:ci", "go vet ./...", "uv run pytest"]
    assert successes.usual([found, found, found[:1] * 9]) == [("mise run test:ci", 3)]


def test_no_command_differs_from_itself_and_the_order_of_sessions_changes_nothing():
    words = "go test,go vet,A=1,B=2,-tags,x,./a,--y=1,&&,;,|,(,),cd a,tail,\n,'".split(",")
    rng = random.Random(1)

    def step():
        command = " ".join(rng.choices(words, k=rng.randint(0, 4))) + " go test"
        for run in runs.parse(command, "/repo", "/repo").runs:
            assert command_diff.difference(run, run, "/repo") is None
        return f"{rng.choice(['', '!'])}{command} => {rng.choice([NO_KEY, NO_TAG, 'ok'])}"

    sessions = [timeline_of(*(step() for _ in range(20))) for _ in range(60)]
    cases = [(str(n), c) for n, s in enumerate(sessions) for c in corrections.find_corrections(s)]
    found = lessons.find_lessons(cases, "/home/u")
    assert found
    assert lessons.find_lessons(rng.sample(cases, len(cases)), "/home/u") == found

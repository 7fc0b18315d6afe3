import pytest

from agentctx.audit import command_diff, corrections, lessons
from agentctx.core import shell
from agentctx.core.events import Call, Item, Result
from agentctx.store.timelines import Timeline


def learned(*steps):
    """A step is a command, which fails if it begins with "!", or None for the user's word."""
    timeline = Timeline("s", True, "/repo")
    for n, step in enumerate(steps):
        if step is None:
            timeline.events.append(Item(n, n, "prompt"))
            continue
        effect = shell.classify(command := step.lstrip("!"), "/repo")
        timeline.events.append(
            Call(n, n, n, "Bash", effect.kind, 0, effect.targets, command, "/repo")
        )
        timeline.results[n], timeline.names[n] = Result(n, n, n, 9, step[0] == "!"), effect.name
    found = list(corrections.find_corrections(timeline))
    return [
        each["text"]
        for each in lessons.find_lessons([(s, c) for s in "ab" for c in found], "/home/u")
    ]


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
    runs = (command_diff.parse(command, "/app", "/app") for command in (failed, worked))
    assert command_diff.difference(*runs, "/app") is None

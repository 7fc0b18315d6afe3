"""Makes tasks of commits whose tests fail before them and pass after."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from agentctx.contextlayer.mining import without_trailers
from agentctx.core.errors import AgentctxError
from agentctx.core.git import history
from agentctx.core.git.history import Commit
from agentctx.core.git.repository import Repository
from agentctx.reading import kinds
from agentctx.rig import task_validation, trees
from agentctx.rig.corpus import Task
from agentctx.rig.staging import Stage

MOST_SOURCE_FILES = 12  # A commit that changes more is no single task.
_CHECKS = {
    "python": "python3 -m pytest -q {tests}",
    "go": "go test -v {folders}",
    "rust": "cargo test",
    "ruby": "bundle exec rspec {tests}",
    **dict.fromkeys(("javascript", "typescript", "tsx"), "npm test -- {tests}"),
}
_SUPPORT = re.compile(
    r"(?:^|/)(?:conftest|__init__)\.py$|(?:^|/)(?:support|helpers?|fixtures|testdata)/"
)


def mined(
    repository: Repository, stage: Stage, out: Path, check: list[str], depth: int, seconds: float
) -> Iterator[tuple[Commit, Task | None, str]]:
    """Yield each commit that changes source and tests, with its task or why it makes none."""
    for commit in history.commits(
        repository, f"--max-count={depth}", "--no-merges", "--min-parents=1"
    ):
        roles = {c.path: kinds.role_of(c.path, kinds.format_of(c.path)) for c in commit.changes}
        tests = [c.path for c in commit.changes if c.after and roles[c.path] == "test"]
        cases = [p for p in tests if kinds.is_code(kinds.format_of(p)) and not _SUPPORT.search(p)]
        if not cases or not 0 < list(roles.values()).count("source") <= MOST_SOURCE_FILES:
            continue
        if not (template := check or _CHECKS.get(kinds.format_of(cases[0]), "").split()):
            yield commit, None, "there is no usual way to run these tests; give --check"
            continue
        hidden = out / "hidden" / commit.id[:12]
        task = Task(
            commit.id[:12],
            without_trailers(commit.message),
            repo=os.path.relpath(repository.root, out),
            ref=repository.git("rev-parse", f"{commit.id}^"),
            solution=commit.id,
            check=_filled(template, cases),
            # Or an editable install would have the tests import the user's own checkout.
            env={"PYTHONPATH": ".:src"} if cases[0].endswith(".py") else None,
        )
        try:
            solved = stage.pristine(task, solved=True)
        except AgentctxError as error:
            yield commit, None, str(error)
            continue
        for name in tests:
            (hidden / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(solved / name, hidden / name)
        task = replace(task, overlay=hidden.relative_to(out).as_posix())
        proven, why = task_validation.proof(task, stage, seconds)
        stage.clear()
        if not proven:
            trees.remove(hidden)
        yield commit, task if proven else None, why


def _filled(template: list[str], tests: list[str]) -> list[str]:
    lists = {
        "{tests}": tests,
        "{folders}": sorted({f"./{os.path.dirname(each)}" for each in tests}),
    }
    return [part for word in template for part in lists.get(word, [word])]

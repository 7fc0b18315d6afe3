"""A corpus of tasks, in cram-ai's two schemas and with our additions."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text_files import exact_text_of

BENCHMARK = "benchmark"
HELD_OUT = 1 / 3

Text = Annotated[str, Meta(min_length=1)]


class Package(Struct, frozen=True):
    name: str
    version: str
    sha256: str


class Edit(Struct, frozen=True):
    path: Text
    old: Text
    new: str


class Evidence(Struct, frozen=True):
    path: Text
    text: Text


class Task(Struct, frozen=True):
    """One task of a corpus. Unknown keys are ignored, as cram-ai ignores them."""

    id: Text
    prompt: Text
    tier: str | None = None
    # Where its files come from. The first that is given counts.
    repo: str | None = None
    ref: str | None = None
    package: Package | None = None
    fixture: str | None = None
    edits: list[Edit] = []  # They plant a bug.
    # How it is judged.
    check: list[str] | str | None = None
    answer: list[str] | str | None = None
    env: dict[str, str | int] | None = None
    overlay: str | None = None
    protect: list[str] = []
    editable: list[str] = []
    # How `rig verify` knows that it can be solved.
    evidence: Evidence | None = None
    solution: str | None = None

    @property
    def command(self) -> list[str]:
        """Return the check's words. No shell sees them: cram-ai splits a string at its spaces."""
        return self.check.split() if isinstance(self.check, str) else self.check or []

    @property
    def answers(self) -> list[str]:
        given = [self.answer] if isinstance(self.answer, str) else self.answer or []
        return [each for each in given if each.strip()]

    @property
    def request(self) -> str:
        ending = "\n\nEnd your reply with a line of the form `ANSWER: <the answer alone>`."
        return self.prompt + ending if self.answers else self.prompt


@dataclass(frozen=True)
class Corpus:
    name: str
    file: Path
    tasks: list[Task]
    arms: dict[str, Any]
    held_out: frozenset[str]

    @property
    def folder(self) -> Path:
        """Return the folder from which the corpus's relative paths start."""
        return self.file.parent

    @property
    def hidden(self) -> list[Path]:
        """Return the paths that would give the answers away."""
        overlays = {os.path.expanduser(task.overlay) for task in self.tasks if task.overlay}
        return [self.file, *(self.folder / name for name in overlays)]


def load(given: str, path: Path) -> Corpus:
    if given == BENCHMARK and not path.is_file():
        path = Path(__file__).with_name("benchmark.json")
    try:
        whole = json.loads(exact_text_of(path.read_bytes()))
        json.dumps(whole, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise AgentctxError(f"{given} has {half}, which is half a character. Correct it.") from None
    except OSError as error:
        raise UsageError(
            f"Cannot read the corpus {given}: {error.strerror}. Name a JSON file, or `{BENCHMARK}`."
        ) from None
    except (ValueError, RecursionError) as error:
        raise AgentctxError(f"{given} is not valid JSON: {error}. Correct it.") from None
    top = whole if isinstance(whole, dict) else {"tasks": whole}
    listed, defaults, arms = top.get("tasks"), top.get("defaults") or {}, top.get("arms", {})
    if not isinstance(defaults, dict):
        raise AgentctxError(f'In {given}, "defaults" is not an object. Make it one, of task keys.')
    if not (listed and isinstance(listed, list)):
        raise AgentctxError(f'{given} has no tasks. Make it a list of them, or {{"tasks": [...]}}.')
    tasks: dict[str, Task] = {}
    for place, each in enumerate(listed, 1):
        try:
            task = msgspec.convert(defaults | each if isinstance(each, dict) else each, Task)
        except msgspec.ValidationError as error:
            raise AgentctxError(
                f"{given}, task {place}: {error}. See docs/guides/rig.md."
            ) from None
        if word := next((word for word in _system_strings(task) if "\0" in word), None):
            raise AgentctxError(f"{given}, task {place}: {word!r} has a NUL character. Remove it.")
        if tasks.setdefault(task.id, task) is not task:
            raise AgentctxError(f"{given} has two tasks called {task.id}. Rename one.")
    arms = arms if isinstance(arms, dict) else {}
    return Corpus(given, path, list(tasks.values()), arms, held_out(list(tasks)))


def _system_strings(task: Task) -> list[str]:
    """Return the task's strings that become a path, an argument or a variable."""
    places = task.repo, task.ref, task.solution, task.fixture, task.overlay
    variables = (f"{name}={value}" for name, value in (task.env or {}).items())
    edited = (edit.path for edit in task.edits)
    return [task.id, *filter(None, places), *edited, *task.command, *variables]


def held_out(ids: list[str]) -> frozenset[str]:
    """Return a third of the ids, picked by hash so that nobody chooses which."""
    ordered = sorted(ids, key=lambda id: hashlib.sha256(id.encode()).digest())
    return frozenset(ordered[: round(len(ids) * HELD_OUT)])


def selected(corpus: Corpus, tier: str = "", ids: str = "") -> list[Task]:
    tiers, wanted = (set(re.findall(r"[^,\s][^,]*", each)) for each in (tier, ids))
    if unknown := wanted - {task.id for task in corpus.tasks}:
        raise UsageError(f"{corpus.name} has no task called {min(unknown)}. Check the spelling.")
    found = [
        t for t in corpus.tasks if (not tiers or t.tier in tiers) and (not wanted or t.id in wanted)
    ]
    if not found:
        known = ", ".join(sorted({task.tier for task in corpus.tasks if task.tier})) or "none"
        raise UsageError(f"No task of {corpus.name} is selected. Its tiers are: {known}.")
    return found

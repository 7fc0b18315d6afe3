"""The map's commands: the team's own, and those usual for a manifest only where it has none."""

import re
from collections import defaultdict

from agentctx.contextlayer import manifests
from agentctx.contextlayer.architecture.instructions import Instructions
from agentctx.contextlayer.architecture.survey import described
from agentctx.contextlayer.automation import Task
from agentctx.contextlayer.manifests import Manifest
from agentctx.contextlayer.structure import Structure
from agentctx.core.build_commands import PURPOSES, purpose_of, purpose_of_task
from agentctx.core.formats import shorten

EXPLAINED, NAMED, IN_CI, FOLDERS = 8, 14, 6, 4  # The most that are shown of each.

_SCRIPT = re.compile(
    r"(?:(?:scripts?/|tests/)?(?:test|build|lint|run_?tests)"
    r"|scripts?/(?:check|format))(?:\.sh|\.py)?"
)
# Their tasks speak for the whole folder. A package's scripts say nothing of another language's.
_GENERAL_RUNNERS = ("mise run", "task", "just", "make", "composer", "")
_NAMES = " ".join(PURPOSES.values()).split()


def lines(structure: Structure, instructions: Instructions) -> list[str]:
    by_folder: defaultdict[str, list[Manifest]] = defaultdict(list)
    for path, each in structure.manifests.items():
        by_folder[manifests.folder_of(path)].append(each)
    top = by_folder.pop("", [])
    tasks = _tasks([*top, Manifest(tasks=_scripts(structure.paths))])
    in_ci = list(dict.fromkeys(command for each in top for command in each.in_ci))
    in_ci.sort(key=lambda command: _order(purpose_of(command)))
    # A folder with a manifest gets a line of its own.
    in_ci = [c for c in in_ci if not c.startswith(tuple(f"cd {f[:-1]} " for f in by_folder))]
    found = _at_the_top(tasks, in_ci, _usual(top, tasks, in_ci), instructions)
    # The packages of a workspace are alike, and are built from its top.
    seen = {tuple(command for each in top for command in each.commands), ()}
    below = []
    for folder, own in by_folder.items():
        main = [each.command for each in _tasks(own) if each.name in _NAMES]
        if (commands := (*main, *_usual(own, _tasks(own), []))) not in seen:
            seen.add(commands)
            below.append(f"In `{folder}`: {_listed(list(commands[:5]))}")
    return found + below[:FOLDERS]


def _at_the_top(
    tasks: list[Task], in_ci: list[str], usual: list[str], instructions: Instructions
) -> list[str]:
    told: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    untold = []
    for task in tasks:
        files = (
            instructions.file_with(task._replace(name=n).command)
            for n in (task.name, *task.aliases)
        )
        if file := next(filter(None, files), ""):
            told[task.runner, file].append(task.name)
        else:
            untold.append(task)
    found = [
        f"Tasks of `{runner}` that `{file}` explains: {_some(names)}"
        for (runner, file), names in told.items()
        if runner
    ]

    def is_in_ci(task: Task) -> bool:
        return any(_spelt(each) == _spelt(task.command) for each in in_ci)

    main = [each for each in untold if _is_main(each) or is_in_ci(each)][:EXPLAINED]
    for each in main:
        about = shorten(each.about, 110)
        found.append(
            described(f"`{each.command}`{' (run by CI)' if is_in_ci(each) else ''}", about)
        )
    if usual := [each for each in usual if not instructions.file_with(each)]:
        found.append(_listed(usual))
    # Where the team has a task for a purpose, CI's own command for it would mislead.
    explained, covered = {_spelt(each.command) for each in main}, _covered(tasks)
    others = [c for c in in_ci if _spelt(c) not in explained and purpose_of(c) not in covered]
    if others := [each for each in others if not instructions.file_with(each)]:
        found.append(f"CI runs {_listed(_varied(others))}")
    rest = [each for each in untold if each not in main]
    for runner in dict.fromkeys(each.runner for each in rest):
        names = [each.name for each in rest if each.runner == runner]
        found.append(f"Other tasks of `{runner}`: {_some(names)}" if runner else _listed(names))
    return found


def _is_main(task: Task) -> bool:
    return task.name in _NAMES or not task.runner


def _covered(tasks: list[Task]) -> set[str]:
    """Return the purposes for which the team has a task of its own."""
    general = (each for each in tasks if each.runner in _GENERAL_RUNNERS)
    plain = (each for each in general if _is_main(each) or each.name.partition(":")[0] in _NAMES)
    return {purpose_of_task(each.name) for each in plain} - {""}


def _tasks(own: list[Manifest]) -> list[Task]:
    """Return the tasks, the plainest and most wanted first."""

    def place(task: Task) -> tuple[bool, int, int]:
        return not _is_main(task), task.name.count(":"), _order(purpose_of_task(task.name))

    found = {each.command: each for manifest in own for each in manifest.tasks}
    return sorted((each for each in found.values() if each.name != "default"), key=place)


def _scripts(paths: list[str]) -> list[Task]:
    """Return the scripts such as scripts/test, which stand in for a task runner."""
    found = filter(_SCRIPT.fullmatch, paths)
    return [
        Task("", f"python {path}" if path.endswith(".py") else f"./{path}", "") for path in found
    ]


def _usual(own: list[Manifest], tasks: list[Task], in_ci: list[str]) -> list[str]:
    """Return the manifests' usual commands, but none for what the team does in its own way."""

    def is_replaced(command: str) -> bool:
        purpose, program = purpose_of(command), command.removeprefix("uv run ").split()[0]
        alike = (each for each in in_ci if purpose_of(each) == purpose and program in each.split())
        return purpose in _covered(tasks) or any(alike)

    usual = dict.fromkeys(command for each in own for command in each.commands)
    return [each for each in usual if not is_replaced(each)]


def _varied(commands: list[str]) -> list[str]:
    """Return a few commands, with one for each purpose before a second for any."""
    purposes = [purpose_of(each.rpartition(" && ")[2]) for each in commands]
    turns = {each: purposes[:n].count(purposes[n]) for n, each in enumerate(commands)}
    return sorted((each for each in commands if turns[each] < 2), key=turns.__getitem__)[:IN_CI]


def _order(purpose: str) -> int:
    return [*PURPOSES, ""].index(purpose)


def _spelt(command: str) -> str:
    return command.replace(" run ", " ", 1).removeprefix("./")


def _listed(commands: list[str]) -> str:
    return ", ".join(f"`{each}`" for each in commands)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + more

"""Which files are the judge's and not the agent's, and putting them back."""

import os
import re
import shutil
import sys
from pathlib import Path

from agentctx.core import globs
from agentctx.core.text_files import text_of
from agentctx.reading import kinds
from agentctx.rig import checks, trees
from agentctx.rig.corpus import Task

# Files through which a test run can be made to skip, or to pass.
_HARNESS = """conftest.py pytest.ini .pytest.ini pytest.toml tox.ini setup.cfg pyproject.toml
noxfile.py sitecustomize.* usercustomize.* *.pth *.pyc package.json .npmrc jest.config.* .mocharc*
vitest.config.* Makefile GNUmakefile justfile phpunit.xml* .rspec Cargo.toml .cargo""".split()
_is_harness = globs.matcher(_HARNESS)
_DEPENDENCIES = (".git", "node_modules", ".venv", "venv", "target")
_RECIPES = {"make": "Makefile", "just": "justfile"} | dict.fromkeys(
    ("npm", "yarn", "pnpm"), "package.json"
)
# Whole words of a file's path.
_CHECKER = set("check checks checker verify verifier test tests grade grader judge".split())
_EXPECTED = {"expected", "golden", "snap", "snapshots"}
_COMPARED = _EXPECTED | {"expect", "gold", "want", "wanted", "reference", "ref", "correct"}
_PROGRAMS = {"app", "main", "cli", "index", "server", "program", "solution"}
_ASKED = r"(?i:\b(?:fix|repair|correct|write|create|implement|bug in)) [`'\"]?(?:\./)?"


class Protection:
    """The files of one task that an agent may not change, as they decide whether it passed."""

    def __init__(self, task: Task, pristine: Path) -> None:
        self._task, self._own = task, dict(trees.files(pristine))
        self._listed, self._editable = globs.matcher(task.protect), globs.matcher(task.editable)
        parts = checks.parse_command(task.command)
        run = {name for word in parts.scripts for name in self._files_named(word)}
        run |= {f"{module.replace('.', '/')}.py" for module in parts.modules}
        # What the check runs directly is taken for the judge, unless it is plainly the work.
        self.scripts = {name for name in run if not self._is_the_work(name)}
        every = self._with_called_scripts(parts)
        viewed = {word for each in every for word in each.viewed}
        self._compared = {n for w in viewed for n in self._files_named(w) if _words(n) & _COMPARED}
        inspected = {word for each in every for word in each.searched}
        self._inspected = (inspected | set(filter(_is_harness, viewed))) - {
            word for each in every for word in each.given
        }
        self._shadowing = self._shadowing_names(every) if any(p.is_python for p in every) else set()

    def covers(self, name: str) -> bool:
        if self._editable(name) or any(edit.path == name for edit in self._task.edits):
            return False
        if self._listed(name) or name in self.scripts:
            return True
        format = kinds.format_of(name)
        if name in self._own:
            is_data = not (Path(name).suffix and kinds.is_code(format))
            if name in self._compared or (is_data and _words(name) & _EXPECTED):
                return True
        elif re.sub(r"(?:/__init__)?\.(?:py|(?:[\w-]+\.)?so)$", ".py", name) in self._shadowing:
            return True
        is_usual = _is_harness(name) or kinds.role_of(name, format) == "test"
        return bool(is_usual) and name not in self._inspected

    def files(self) -> list[str]:
        """Return the protected files that are there from the start."""
        return list(filter(self.covers, self._own))

    def restore(self, work: Path) -> tuple[str, ...]:
        """Put the protected files back, and return those that were changed, added or removed."""
        trees.unlock(work)
        changed = []
        for name, path in trees.files(work, _DEPENDENCIES):
            if "__pycache__" in name.split("/"):  # Python trusts one whose size and time fit.
                path.unlink()
            elif name not in self._own and self.covers(name):
                path.unlink()
                changed.append(name)
        return (*changed, *(name for name in self.files() if put(self._own[name], work, name)))

    def _files_named(self, word: str) -> list[str]:
        """Return the files that a word may mean: a script may change folder, or use a variable."""
        if word in self._own:
            return [word]
        ending = "/" + re.sub(r"^(?:\.\./|\$[^/]*/|/)+", "", word)
        return [name for name in self._own if f"/{name}".endswith(ending)] or [word]

    def _is_the_work(self, name: str) -> bool:
        asked = re.search(rf"{_ASKED}{re.escape(name)}\b", self._task.prompt)
        return bool(asked) or (Path(name).stem in _PROGRAMS and not _words(name) & _CHECKER)

    def _with_called_scripts(self, parts: checks.Parts) -> list[checks.Parts]:
        """Return the check's parts and those of the scripts that it calls, and protect them.

        Scripts call the agent's work too, so only a file's name can tell the two apart.
        """
        every, read = [parts], set[str]()
        for each in every:
            called = (
                n
                for w in each.scripts | each.given
                if _words(w) & _CHECKER
                for n in self._files_named(w)
            )
            self.scripts |= {
                name
                for name in called
                if name in self._own and _is_script(name) and not self._is_the_work(name)
            }
            recipes = {_RECIPES[name] for name in each.programs & _RECIPES.keys()}
            for name in (self.scripts | recipes) & self._own.keys() - read:
                read.add(name)
                # A test's strings are its data, and no commands.
                is_test = kinds.role_of(name, format := kinds.format_of(name)) == "test"
                if self._own[name].is_file() and not (is_test and format == "python"):
                    every.append(checks.parse_script(text_of(self._own[name].read_bytes())))
        return every

    def _shadowing_names(self, every: list[checks.Parts]) -> set[str]:
        """Return new files that Python would import first, as unittest.py beside the script."""
        runners = {module.partition(".")[0] for each in every for module in each.modules}
        runners -= {re.split(r"[./]", name)[0] for name in self._own}
        runners = {name for name in runners if not self._is_the_work(f"{name}.py")}
        search_path = str((self._task.env or {}).get("PYTHONPATH", "")).split(":")
        beside = [os.path.dirname(name) for name in self.scripts if name in self._own]
        return {
            os.path.normpath(os.path.join(folder, f"{module}.py"))
            for folder in {"", *search_path, *beside}
            for module in sys.stdlib_module_names | runners | {"pytest", "_pytest", "pluggy"}
        }


def put(source: Path, work: Path, name: str) -> bool:
    """Copy a file into the workspace, never through a link. Return whether it differed."""
    target = work / name
    for folder in reversed(target.relative_to(work).parents[:-1]):
        if (work / folder).is_symlink() or not (work / folder).is_dir():
            trees.remove(work / folder)
            (work / folder).mkdir()
    plain = all(each.is_file() and not each.is_symlink() for each in (source, target))
    same = plain and source.read_bytes() == target.read_bytes()
    trees.remove(target)
    shutil.copy(source, target, follow_symlinks=False)
    return not same and not source.is_symlink()


def _is_script(name: str) -> bool:
    return name.endswith((".bats", ".awk")) or kinds.is_code(kinds.format_of(name))


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}

"""What a project's manifests say: its name, what it is built on, and how it is built and run."""

import json
import re
import tomllib
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from agentctx.contextlayer import automation
from agentctx.contextlayer.automation import Task
from agentctx.reading import kinds

MOST = 120


@dataclass
class Manifest:
    name: str = ""
    description: str = ""
    dependencies: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # Those that are usual for its kind.
    tasks: list[Task] = field(default_factory=list)
    in_ci: list[str] = field(default_factory=list)
    programs: dict[str, str] = field(default_factory=dict)  # What each name runs.
    main: str = ""  # The file that importing the package loads.


# The way from the manifest to a file of this name beside it or at the top: "./", "../" or "".
Locate = Callable[[str], str]


def is_manifest(path: str) -> bool:
    if _reader(path) is None:
        return False
    folder = folder_of(path)
    return folder.count("/") <= 3 and kinds.role_of(f"{folder}a.go", "go") == "source"


def lists_dependencies(path: str) -> bool:
    """Return whether the file is a package's manifest, and not that of a task runner or of CI."""
    name = path.rpartition("/")[2]
    return name in _READERS and name not in automation.TASK_FILES and is_manifest(path)


def folder_of(path: str) -> str:
    """Return the folder that a manifest speaks for, with its slash."""
    if found := automation.MISE_CONFIG.fullmatch(path) or automation.MISE_TASK.fullmatch(path):
        return found[1]
    return "" if automation.CI.fullmatch(path) else path[: path.rfind("/") + 1]


def manifest_paths(paths: Collection[str]) -> list[str]:
    return sorted(filter(is_manifest, paths), key=lambda p: (folder_of(p).count("/"), p))[:MOST]


def read(path: str, text: str, paths: Collection[str]) -> Manifest:
    """Return what a manifest says, which is nothing if it cannot be understood."""
    folder, reader = path[: path.rfind("/") + 1], _reader(path)

    def locate(name: str) -> str:
        return "./" if folder + name in paths else "../" * path.count("/") if name in paths else ""

    with suppress(ValueError, TypeError, AttributeError, KeyError, RecursionError):
        if reader:
            return reader(text.replace("\r\n", "\n"), locate)
    return Manifest()


def _reader(path: str) -> Callable[[str, Locate], Manifest] | None:
    if "mise" in path and automation.MISE_CONFIG.fullmatch(path):
        return _with_tasks(automation.mise)
    if "mise" in path and automation.MISE_TASK.fullmatch(path):
        return _with_tasks(partial(automation.mise_file, path))
    if path.endswith("ml") and automation.CI.fullmatch(path):
        return lambda text, locate: Manifest(in_ci=automation.ci_commands(text))
    is_dotnet = path.endswith("proj") and ".cs" in path
    return _dotnet if is_dotnet else _READERS.get(path.rpartition("/")[2])


def _applicable(commands: dict[str, object]) -> list[str]:
    return [command for command, applies in commands.items() if applies]


def _described(table: dict[str, Any], *dependencies: Any) -> Manifest:
    names = [
        name for each in dependencies for name in re.findall(r"^[@\w./-]+", "\n".join(each), re.M)
    ]
    return Manifest(str(table.get("name", "")), str(table.get("description", "")), names)


def _pyproject(text: str, locate: Locate) -> Manifest:
    whole = tomllib.loads(text)
    tools = whole.get("tool", {})
    project = whole.get("project") or tools.get("poetry", {})
    found = _described(project, project.get("dependencies", []))
    found.programs = _texts(project.get("scripts", {}))
    run = "uv run " if locate("uv.lock") else "poetry run " if locate("poetry.lock") else ""
    install = "uv sync" if locate("uv.lock") else "poetry install" if run else "pip install -e ."
    found.commands = _applicable(
        {
            install: project,
            f"{run}pytest": "pytest" in text,
            f"{run}ruff check .": "ruff" in tools,
            f"{run}mypy": "mypy" in tools,
        }
    )
    return found


def _setuptools(text: str, locate: Locate) -> Manifest:
    """Read setup.cfg or setup.py. The latter is not run, so only literal values are found."""
    stating = r"""^(?:{0} = (?!["'])| *(?:setup\()?{0} ?= ?["'])([^"'\n]+)"""
    stated = {key: re.findall(stating.format(key), text, re.M) for key in ("name", "description")}
    required = re.findall(r"install_requires ?= ?(\[[^\]]*|(?:\n[ \t]+.*)+)", text)[:1]
    listed = re.findall(
        r"""(?:^[ \t]+["']?|[\[,] ?["'])([A-Za-z][\w.-]*)""", "".join(required), re.M
    )
    found = _described({key: values[0] for key, values in stated.items() if values}, listed)
    scripts = re.findall(r"""^[ \t"']+([\w-]+) ?= ?([\w.]+:[\w.]+)["',]*$""", text, re.M)
    found.programs = dict(scripts)
    found.commands = _applicable({"pip install -e .": found.name, "pytest": "tool:pytest" in text})
    return found


def _package(text: str, locate: Locate) -> Manifest:
    package = json.loads(text)
    found = _described(package, package.get("dependencies", {}))
    locks = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
    tool = next((tool for lock, tool in locks.items() if locate(lock)), "npm")
    found.tasks = _scripts(f"{tool} run", package.get("scripts", {}))
    programs = package.get("bin", {})
    found.programs = _texts({found.name: programs} if isinstance(programs, str) else programs)
    main = package.get("exports") or package.get("main") or ""
    while isinstance(main, dict) and main:
        main = main.get(".") or next(iter(main.values()))
    found.main = main if isinstance(main, str) else ""
    return found


def _scripts(runner: str, scripts: dict[str, Any]) -> list[Task]:
    """Return the scripts that people run. The package manager runs the others around them."""
    hooked = {*scripts, "install", "pack", "publish", "publishOnly", "pare", "version"}
    return [
        automation.task(runner, name, None, body)
        for name, body in scripts.items()
        if not (name.startswith(("pre", "post")) and re.sub("^(?:pre|post)", "", name) in hooked)
    ]


def _texts(table: dict[str, Any]) -> dict[str, str]:
    return {name: value for name, value in table.items() if isinstance(value, str)}


def _cargo(text: str, locate: Locate) -> Manifest:
    crate = tomllib.loads(text)
    shared = crate.get("workspace", {}).get("dependencies", {})
    stated = {k: v for k, v in crate.get("package", {}).items() if isinstance(v, str)}
    found = _described(stated, crate.get("dependencies", {}), shared)
    found.commands = ["cargo build", "cargo test"]
    if "package" in crate and crate.get("workspace", {}).get("members"):
        found.commands[1] += " --workspace"  # Else only the root crate is tested.
    return found


def _composer(text: str, locate: Locate) -> Manifest:
    package = json.loads(text)
    found = _described(package, package.get("require", {}))
    found.commands = ["composer install"]
    found.tasks = _scripts("composer", package.get("scripts", {}))
    if "phpunit" in text:
        found.commands.append("vendor/bin/phpunit")
    return found


def _by_pattern(name: str, dependency: str, *commands: str) -> Callable[[str, Locate], Manifest]:
    def reader(text: str, locate: Locate) -> Manifest:
        text = re.sub(r"<parent>[^\0]{0,1000}?</parent>", "", text)
        called = re.search(name, text, re.M) if name else None
        needs = re.findall(dependency, text, re.M) if dependency else []
        program = commands[0].split()[0]
        folder_prefix = locate(f"{program}w") if program in ("gradle", "mvn") else ""
        wrapper = f"{folder_prefix}{program}w" if folder_prefix else program
        usable = [each.replace(program, wrapper, 1) for each in commands]
        return Manifest(called[1] if called else "", "", needs, usable)

    return reader


def _with_tasks(tasks_in: Callable[[str], list[Task]]) -> Callable[[str, Locate], Manifest]:
    return lambda text, locate: Manifest(tasks=tasks_in(text))


def _gemfile(text: str, locate: Locate) -> Manifest:
    found = _by_pattern("", r"""^gem ["']([\w-]+)""", "bundle install")(text, locate)
    found.commands += _applicable(
        {"bundle exec rspec": "rspec" in text, "bundle exec rake": locate("Rakefile")}
    )
    return found


_dotnet = _by_pattern("", r'<PackageReference Include="([\w.]+)', "dotnet build", "dotnet test")
_gradle = _by_pattern(
    "", r"""^\s*(?:api|implementation)[ (]+["'][\w.-]+:([\w.-]+)""", "gradle build", "gradle test"
)
_READERS: dict[str, Callable[[str, Locate], Manifest]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setuptools,
    "setup.py": _setuptools,
    "requirements.txt": _by_pattern(
        "", r"^([A-Za-z][\w.-]*)(?![\w.+:-])", "pip install -r requirements.txt"
    ),
    "tox.ini": _by_pattern("", "", "tox"),
    "noxfile.py": _by_pattern("", "", "nox"),
    "pytest.ini": _by_pattern("", "", "pytest"),
    "package.json": _package,
    "Cargo.toml": _cargo,
    "go.mod": _by_pattern(
        r"^module (\S+)", r"^(?:require |\t)(\S+) v\S+$", "go build ./...", "go test ./..."
    ),
    "pom.xml": _by_pattern(
        r"^(?: {2,4}|\t)<artifactId>([\w.-]+)",
        r"<dependency>\s*<groupId>[^<]*</groupId>\s*<artifactId>([\w.-]+)",
        "mvn package",
        "mvn test",
    ),
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "Gemfile": _gemfile,
    "composer.json": _composer,
    "Package.swift": _by_pattern(
        r'name: "([^"]+)', r'url: "[^"]*/([\w-]+)(?:\.git)?"', "swift build", "swift test"
    ),
    "CMakeLists.txt": _by_pattern(
        r"^project\(\s*(\w+)",
        r"find_package\((\w+)",
        "cmake -B build && cmake --build build",
        "ctest --test-dir build",
    ),
    **{name: _with_tasks(tasks_in) for name, tasks_in in automation.TASK_FILES.items()},
    "Dockerfile": _by_pattern("", r"^FROM (?:--\S+ )?([\w./-]+)", "docker build ."),
}

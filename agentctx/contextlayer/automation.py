"""The commands that a team has written down: its task runners' tasks, and what its CI runs."""

import re
import tomllib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from agentctx.core.build_commands import purpose_of, purpose_of_task

LONGEST = 100  # Characters of a command that is quoted.

# The first group is the folder in which the tasks run.
MISE_CONFIG = re.compile(r"(.*?)(?<![^/])(?:\.config/)?\.?mise(?:/config)?\.toml")
MISE_TASK = re.compile(r"(.*?)(?<![^/])(?:\.config/)?\.?mise[/-]tasks/([\w./-]+)")
CI = re.compile(
    r"\.(?:github|gitea|forgejo)/workflows/(?![^/]*(?:release|publish|deploy))[^/]+\.ya?ml"
    r"|(?:\.gitlab-ci|\.circleci/config|\.travis|azure-pipelines|\.buildkite/pipeline)\.ya?ml"
)

_RECIPE = re.compile(
    r"(?P<above>(?>^[#\[].*\n){0,8}+)^@?(?P<name>[A-Za-z][\w-]*)(?: [^:\n]{0,200})?:(?!:?=)"
    r"(?P<rest>.*)\n(?P<body>(?:[ \t]+\S.*\n)*)",
    re.M,
)
_STEP = re.compile(r"\n(?= *- +[\w-]+:)")
_COMMAND_KEY = re.compile(r"(?:- +)?(?:(?:run|script|command|bash): +)?")
_WORKING_FOLDER = re.compile(r"""working[-_]directory: *["']?([^\s"']+)""")


class Task(NamedTuple):
    runner: str  # As in "mise run".
    name: str
    about: str  # Its description, or else what it runs if that is short.
    aliases: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        return f"{self.runner} {self.name}".strip()


def task(runner: str, name: str, description: object, body: object) -> Task:
    if isinstance(description, str) and description.strip():
        return Task(runner, name, re.split(r"(?<=[a-z)])\.\s|\n", description.strip())[0])
    steps = body if isinstance(body, list) else [body]
    line = " && ".join(each.strip() if isinstance(each, str) else "\n" for each in steps)
    is_plain = 0 < len(line) <= LONGEST and not re.search(r"[\n`]|\{\{|\$[({]", line)
    return Task(runner, name, f"`{line}`" if is_plain else "")


def mise(text: str) -> list[Task]:
    return [
        task("mise run", name, table.get("description"), table.get("run"))
        for name, table in _tables(tomllib.loads(text).get("tasks", {}), "run")
        if not table.get("hide")
    ]


def mise_file(path: str, text: str) -> list[Task]:
    """Return the task that a script in one of mise's folders is. Its folders prefix its name."""
    found = MISE_TASK.fullmatch(path)
    if not found or not text.startswith("#!") or re.search(r"MISE\]? hide ?= ?true", text):
        return []
    name = re.sub(r"/_default$|\.\w+$", "", found[2]).replace("/", ":")
    description = re.search(r"""MISE\]? description ?= ?["'](.*)["']""", text, re.I)
    return [task("mise run", name, description and description[1], None)]


def taskfile(text: str) -> list[Task]:
    import yaml  # It is slow to load, and few repositories need it.

    try:
        tasks = yaml.load(text, yaml.BaseLoader).get("tasks", {})
    except yaml.YAMLError:
        return []
    return [
        task("task", name, table.get("desc"), table.get("cmds") or table.get("cmd"))._replace(
            aliases=tuple(each for each in table.get("aliases", ()) if isinstance(each, str))
        )
        for name, table in _tables(tasks, "cmds")
        if table.get("internal") != "true"
    ]


def recipes(runner: str, text: str) -> list[Task]:
    """Return the recipes of a justfile, or the targets of a Makefile that are not files."""
    phony = " ".join(re.findall(r"^\.PHONY *:(.*)", text.replace("\\\n", " "), re.M)).split()
    found = []
    for each in _RECIPE.finditer(text + "\n"):
        name, above = each["name"], each["above"]
        said = re.findall(r"""^#+ +(\w.*)|doc\(["'](.*)["']\)""", above, re.M)
        beside = each["rest"].partition("##")[2]
        description = beside or ("".join(said[-1 if runner == "just" else 0]) if said else "")
        is_task = runner == "just" or name in phony or beside or purpose_of_task(name)
        if is_task and "private" not in above and "=" not in each["rest"].partition("#")[0]:
            body = [line.strip().lstrip("@") for line in each["body"].splitlines()]
            found.append(task(runner, name, description, body))
    return found


def ci_commands(text: str) -> list[str]:
    """Return the lines of a CI file that build or check, leaving out those with CI's variables.

    All the services write commands as lines of YAML, so the lines are read and not the structure.
    """
    text = "\n".join(line[: 3 * LONGEST] for line in text.split("\n"))
    triggers = re.search(r"""^["']?on["']?:(.*(?:\n(?:[ #-].*)?)*)""", text, re.M)
    if triggers and not re.search(
        r"pull_request|merge_group|workflow_call|push(?!:\s+tags)", triggers[1]
    ):
        return []
    found = []
    head, *jobs = re.split(r"\n(?=  [\w-]+:\s*\n)", re.sub(r" *\\\n *", " ", text))
    everywhere = _WORKING_FOLDER.findall(text.partition("\njobs:")[0]) if triggers else []
    for job in head, *jobs:
        steps = _STEP.split(job)
        default = [*everywhere, *_WORKING_FOLDER.findall(steps[0])][-1:]
        for step in steps:
            folders = [*default, *_WORKING_FOLDER.findall(step)]
            for line in map(_command_in, _unfolded(step).splitlines()):
                if line.startswith("cd "):
                    folder, _, line = line[3:].partition(" && ")
                    folders.append(folder)
                if purpose_of(line) not in ("", "run", "install"):
                    folder = "".join(folders[-1:]).removeprefix("./").rstrip("/.")
                    found.append(f"cd {folder} && {line}" if folder else line)
    return [each for each in found if len(each) <= LONGEST and not re.search("[$`]", each)]


def _tables(tasks: Any, key: str) -> list[tuple[str, dict[str, Any]]]:
    """Return each task's name and table. A task may be just its commands, which go under `key`."""
    return [(name, each if isinstance(each, dict) else {key: each}) for name, each in tasks.items()]


def _unfolded(step: str) -> str:
    folded = r": >-?\n( +)(.*(?:\n\1.*)*)"
    return re.sub(folded, lambda found: ": " + " ".join(found[2].split()), step)


def _command_in(line: str) -> str:
    line = _COMMAND_KEY.sub("", line.strip(), count=1).partition(" #")[0].strip()
    return line[1:-1] if line[:1] in ("'", '"') and line[0] == line[-1] else line


TASK_FILES: dict[str, Callable[[str], list[Task]]] = {
    **dict.fromkeys(["Makefile", "makefile", "GNUmakefile"], partial(recipes, "make")),
    **dict.fromkeys(["justfile", "Justfile", ".justfile"], partial(recipes, "just")),
    **{
        f"{t}askfile.{end}": taskfile
        for t in "Tt"
        for end in ("yml", "yaml", "dist.yml", "dist.yaml")
    },
}

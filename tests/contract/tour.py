"""A tour of the commands through the demo's history and a small repository, for the snapshots.

    python -m tests.contract.tour PROGRAM > tests/contract/released.json

records what a release offers: its verbs and flags, its JSON fields and its MCP tools.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile

from agentctx.core import clock
from agentctx.demo import story
from tests.support import home as homes
from tests.support.agent import Agent
from tests.support.project import Project
from tests.support.transcripts import Claude

END = "2026-03-30"
LAYERS = "orientation repeated redundant carried retries churn cache startup".split()
ALL = "--all --days 0"
# Each has --json, and shows the same whenever it is run.
REPORTS = [
    *(f"usage --by {key}" for key in "week agent model project branch skill subagent tool".split()),
    "usage --by block --since 2026-03-27",
    f"audit {ALL}",
    "audit --days 1",
    *(f"audit {ALL} --layer {layer}" for layer in LAYERS),
    "audit --session kettle-0",
    "audit --all --compare 2026-03-01..2026-03-18 2026-03-19..2026-03-31",
    f"whatif {ALL} --cap-result 2000",
    "limits --days 0 --agent codex",
    "digest --days 0",
    "fix --days 0",
    "savings --days 0",
    "alerts",
    "status",
    "decisions",
    "gotchas",
    "task 'warm up the heater' --dry-run",
    "read kettle/heater.py --query boiling",
    "search to_celsius",
    "policy show",
    "benchmark",
    "export --out ../all.csv",
    "forget --session kettle-0 --dry-run",
]
# These name times, processes or what is installed, so only their fields are pinned.
OTHERS = [
    *("usage", "usage --by session", "sources", "sync", "daemon status", "config list", "models"),
    *("doctor --only store", "handoff kettle-0", "route --demo --out ../routed --no-images"),
    *(
        "decide Celsius --about kettle/units.py",
        "gotcha Limescale",
        "task lid",
        "add kettle/main.py",
    ),
    *("fix apply cap-shell-output --days 0 --yes", "fix undo cap-shell-output --yes"),
]


def furnish(home):
    """Fill the home, and return the repository to run the commands in."""
    story.write(home.path, clock.instant(END))
    project = Project(home, "kettle")
    for n in range(4):
        session = Claude(f"kettle-{n}", project.root, f"2026-03-1{n}T09:00Z").tools(idle=20_000)
        session.prompt().read("kettle/heater.py").shell("make", size=25_000).edit("kettle/lid.py")
        home.add(session.turn())
    for line in ("init --yes", "hook uninstall", "decide Metric --about kettle/units.py"):
        project.cli(*line.split())
    return project


def fields(value, at=""):
    """Return the path of every field in a JSON value. Names that are data count as one."""
    if isinstance(value, list):
        return {at}.union(*(fields(each, f"{at}[]") for each in value))
    if not isinstance(value, dict):
        return {at}
    names = {key: key if re.fullmatch(r"[a-z_0-9]+", key) else "*" for key in value}
    return {at}.union(*(fields(each, f"{at}.{names[key]}") for key, each in value.items()))


def tools(home, project):
    """Return each MCP tool's parameters, with "!" after those that are required."""
    listed = Agent(home, "--tools", "all", cwd=project.root).ask("tools/list")["result"]["tools"]
    return {
        tool["name"]: sorted(
            name + ("!" if name in tool["inputSchema"].get("required", ()) else "")
            for name in tool["inputSchema"].get("properties", {})
        )
        for tool in listed
    }


FLAGS = """
import json, typer
from agentctx.cli.app import build
def walk(command, words):
    for name, below in getattr(command, "commands", {}).items():
        yield from walk(below, [*words, name])
    flags = [flag for each in command.params if not each.hidden for flag in each.opts]
    yield " ".join(words), sorted(flag for flag in flags if flag.startswith("-"))
print(json.dumps(dict(walk(typer.main.get_command(build()), []))))
"""


def flags(home, program):
    python = program.removesuffix("agentctx") + "python"
    process = home.spawn("-P", "-c", FLAGS, program=[python], stdout=subprocess.PIPE)
    return json.load(process.stdout)


def record(program):
    homes.PROGRAM, homes.Home.spawn.__kwdefaults__["program"] = program, (program,)
    with tempfile.TemporaryDirectory() as folder:
        home = homes.Home(folder)
        project = furnish(home)
        found = {
            line: sorted(fields(project.json(*shlex.split(line)))) for line in REPORTS + OTHERS
        }
        surface = {"flags": flags(home, program), "tools": tools(home, project), "fields": found}
        home.end_processes()
    return surface


if __name__ == "__main__":
    text = json.dumps(record(sys.argv[1]), indent=1)
    print(re.sub(r"(?<=[\[,])\n   |\n  (?=\])", "", text))  # One line for each list.

"""Runs every benchmark, with its peers, and prints the tables of docs/reference/measurements.md.

It takes over an hour and 20 GB of disk, and should have the machine to itself. Exits 1 if a target
is missed. With names, it runs only those; with --write, it puts their tables into the docs.
"""

import argparse
import atexit
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

import measure

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "docs/reference/measurements.md"
CCUSAGE, CODEBURN = "ccusage@20.0.24", "codeburn@0.9.15"
AGENTSVIEW, CRAM = "agentsview==0.46.1", "cram-ai==0.11.2"
DJANGO, CLICK = "Django==3.2", "click==8.1.7"

# Each table: its script, and that script's arguments given the inputs.
TABLES = {
    "scale-public": ("scale", lambda x: [x.corpus("public"), *x.ccusage]),
    "scale-git-sync": ("scale", lambda x: [x.corpus("git-sync"), *x.ccusage]),
    "peers": ("peers", lambda x: [x.sample("git-sync"), *x.ccusage, *x.peers]),
    "footprint": ("footprint", lambda x: [x.corpus("public"), "--installed", x.installed()]),
    "growth": ("growth", lambda x: x.tenfold),
    "growth-audit": ("growth", lambda x: [*x.tenfold, "--audit"]),
    "growth-session": ("growth", lambda x: [x.empty()]),
    "serving": ("serving", lambda x: [x.corpus("public")]),
    "statusline": ("statusline", lambda x: [x.corpus("git-sync")]),
    "dashboard": ("dashboard", lambda x: [x.empty()]),
    "report": ("report", lambda x: [x.empty()]),
    "team": ("team", lambda x: []),
    "context": ("context", lambda x: [x.empty(), "--repository", x.source(DJANGO)]),
    "readers": (
        "readers",
        lambda x: [x.empty(), "--repository", x.package(CLICK), "--file", "click/core.py"],
    ),
    "greps": ("greps", lambda x: [x.real_team()]),
    "logs": ("logs", lambda x: [x.empty()]),
    "handoffs": ("handoffs", lambda x: [x.real_team()]),
    "routing": ("routing", lambda x: []),
    "alerts": ("alerts", lambda x: [x.sample("long"), x.sample("public")]),
    "gotchas": ("gotchas", lambda x: [x.sample(n) for n in ("git-sync", "long", "public")]),
    "guard": ("guard", lambda x: [x.real_team()]),
    "limits": ("limits", lambda x: []),
    "verdicts": ("verdicts", lambda x: []),
    "levers": ("levers", lambda x: [x.real_team()]),
    "realised": ("realised", lambda x: [x.real_team()]),
    "predictions": ("predictions", lambda x: [x.stage()]),
    "agents": ("more_agents", lambda x: [x.stage()]),
    "startup": ("startup", lambda x: [x.stage()]),
    "links": ("links", lambda x: [x.real_team()]),
    "followups": ("followups", lambda x: []),
    "soak": ("soak", lambda x: [x.empty()]),
}


class Inputs:
    """Each is made on first use, and kept in the work folder."""

    def __init__(self, work, shared, scratch, git_sync):
        self._work, self._shared, self._scratch = work, shared, scratch
        self._git_sync = git_sync

    def _made(self, name, command):
        if not (folder := self._work / name).exists():
            print(f"Preparing {folder}", file=sys.stderr)
            shutil.rmtree(partial := self._work / f"{name}.partial", ignore_errors=True)
            subprocess.run(command(partial), check=True, stdout=sys.stderr)
            partial.rename(folder)
            os.sync()
        return folder

    def empty(self):
        return Path(tempfile.mkdtemp(dir=self._scratch), "home")

    def sample(self, name):
        if name == "git-sync":  # Its transcripts name its own path, so it is made in place.
            return kept if (kept := self._work / name).exists() else self.real_team(kept)
        if not (home := self._shared / "data/homes" / name).is_dir():
            sys.exit(f"There is no sample home {home}. Give --shared its folder.")
        return home

    def real_team(self, home=None):
        """Return a new home with the sessions that the git-sync team has published."""
        if not self._git_sync:
            sys.exit("Give --git-sync a full clone of github.com/entireio/git-sync.")
        lay_out = [sys.executable, self._shared / "tools/field_home.py", self._git_sync]
        home = home or self.empty()
        with home.with_name("truth.json").open("w") as truth:
            subprocess.run([*lay_out, home, "--name", "git-sync"], check=True, stdout=truth)
        return home

    def stage(self):
        """Return a folder with agentctx and the four real agents. The sandbox hides /tmp."""
        folder = tempfile.mkdtemp(prefix="agentctx-", dir="/var/tmp")
        atexit.register(shutil.rmtree, folder)
        fill = [sys.executable, "-m", "tests.system.staging", folder]
        subprocess.run(fill, cwd=HERE.parent, check=True, stdout=sys.stderr)
        return folder

    def corpus(self, name, mb=1000):
        grow = [sys.executable, self._shared / "tools/make_corpus.py", self.sample(name)]
        return self._made(f"{name}-{mb}", lambda folder: [*grow, folder, "--mb", str(mb)])

    def package(self, wanted, *flags):
        install = [sys.executable, "-m", "pip", "install", "--quiet", wanted]
        flags = flags or ("--no-deps", "--no-compile")
        return self._made(wanted.lower(), lambda folder: [*install, *flags, "--target", folder])

    def source(self, wanted):
        """With its tests and docs, which a wheel lacks."""
        get = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", ":all:"]
        name = wanted.lower()
        (archive,) = self._made(f"{name}.sdist", lambda to: [*get, wanted, "-d", to]).iterdir()
        unpack = [sys.executable, "-m", "tarfile", "--extract", archive]
        return next(self._made(f"{name}.source", lambda folder: [*unpack, folder]).iterdir())

    def installed(self):
        """Return a folder with today's agentctx and what it needs, as pip installs them."""
        install = [sys.executable, "-m", "pip", "install", "--quiet", HERE.parent, "--target"]
        subprocess.run([*install, folder := self.empty()], check=True, stdout=sys.stderr)
        return folder

    def from_npm(self, wanted):
        npm = ["npm", "install", "--silent", "--ignore-scripts", wanted, "--prefix"]
        return self._made(wanted, lambda folder: [*npm, folder]) / "node_modules"

    @cached_property
    def tenfold(self):
        return [self.corpus("public"), "--larger", self.corpus("public", 10_000)]

    @cached_property
    def ccusage(self):
        (program,) = self.from_npm(CCUSAGE).glob("@ccusage/*/bin/ccusage")
        program.chmod(0o755)
        return ["--ccusage", program]

    @cached_property
    def peers(self):
        """codeburn needs Node 22.13 or later on the PATH."""
        return [
            *("--node", shutil.which("node") or sys.exit("codeburn needs Node.")),
            *("--codeburn", self.from_npm(CODEBURN) / "codeburn/dist/cli.js"),
            *("--agentsview", self.package(AGENTSVIEW) / "agentsview/bin/agentsview"),
            *("--cram", self.package(CRAM, "--compile")),
        ]


def scores(script, arguments):
    with tempfile.NamedTemporaryFile("r") as file:
        env = measure.environment(Path(file.name).parent) | {measure.SCORES: file.name}
        command = [sys.executable, HERE / f"{script}.py", *arguments]
        with tempfile.TemporaryDirectory() as env["HOME"]:
            code = subprocess.run(command, env=env, stdout=sys.stderr).returncode
        rows = [json.loads(line) for line in file]
    # A script that has ended early must not pass for one with fewer rows.
    if not rows or "crashed" in rows or code != any(row["missed"] for row in rows):
        sys.exit(f"{script}.py failed.")
    return rows


def table(rows):
    lines = ["| | Measured | At most | |", "|---|---|---|---|"]
    for row in rows:
        measured = f"**{row['measured']}, missed**" if row["missed"] else row["measured"]
        cells = row["name"].strip(), measured, row["most"], row["detail"]
        lines.append(f"| {' | '.join(cells)} |".replace("  ", " "))
    return "\n".join(lines)


def write(name, text):
    place = re.compile(rf"(<!-- {name} -->\n)(\|.*\n)*")
    page, found = place.subn(lambda match: f"{match[1]}{text}\n", DOCS.read_text())
    if not found:
        sys.exit(f"{DOCS} has no <!-- {name} --> line to put the table under.")
    DOCS.write_text(page)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TABLES))
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--shared", type=Path, default=HERE.parents[1] / "shared")
    parser.add_argument("--git-sync", type=Path, help="a clone, for the real team's sessions")
    parser.add_argument("--work", type=Path, help="keep corpora and peers here for the next run")
    args, missed = parser.parse_args(), False
    if unknown := set(args.names) - TABLES.keys():
        parser.error(f"there is no benchmark called {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="agentctx-") as scratch:
        (work := (args.work or Path(scratch)).resolve()).mkdir(parents=True, exist_ok=True)
        inputs = Inputs(work, args.shared.resolve(), scratch, args.git_sync)
        for name in args.names or TABLES:
            script, arguments = TABLES[name]
            rows = scores(script, arguments(inputs))
            missed |= any(row["missed"] for row in rows)
            print(f"## {name}\n\n{table(rows)}\n", flush=True)
            if args.write:
                write(name, table(rows))
    return missed


if __name__ == "__main__":
    sys.exit(main())

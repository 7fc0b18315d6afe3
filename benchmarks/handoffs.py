"""How many of the files that a session went on to edit its handoff names, on the git-sync team's.

python benchmarks/handoffs.py HOME

HOME is a scratch copy of that team's home. Each session is cut after each commit, and before each
prompt that follows a pause. The brief is made from the entries up to the cut and from nothing else:
today's working tree and the store both know the future. git only says which files existed then.
To measure another version, put its source on PYTHONPATH.
"""

import argparse
import re
import statistics
import subprocess
from functools import cache

import measure
from msgspec.structs import replace

from agentctx.core import tokens
from agentctx.ingest import conversations
from agentctx.router import commands, handoff

PAUSE = 30 * 60_000  # Milliseconds.


def main():
    home = measure.scratch_home(argparse.ArgumentParser(description=__doc__)).home
    rows, sessions = [], set()
    for path in sorted(home.glob(".c*/**/*.jsonl")):
        conversation = conversations.read(path)
        for cut, soon, ever in tasks(conversation, home / "code/git-sync"):
            text = handoff.brief(replace(conversation, entries=conversation.entries[:cut])).text
            named = {name for name in ever if is_named(name, text)}
            rows.append((soon, ever, named, tokens.estimate(text)))
            sessions.add(path)
    card = measure.Scorecard()
    for side, name in enumerate(
        ["Edited before the next cut", "Edited in the rest of the session"]
    ):
        found, total = (sum(len(row[side] & row[of]) for row in rows) for of in (2, side))
        card.add(f"{name}: named", 100 * found / total, "%", None, f"{found:,} of {total:,} files")
    sizes, detail = [row[3] for row in rows], f"{len(rows)} cuts of {len(sessions)} sessions"
    card.add("Size, median", statistics.median(sizes), " tokens", None, detail)
    card.add("Size, largest", max(sizes), " tokens", handoff.BUDGET)
    return card.missed


def tasks(conversation, repo):
    """Yield each cut, with the existing files that are edited before the next one, and at all."""
    entries, found = conversation.entries, cuts(conversation.entries)
    for cut, end in zip(found, [*found[1:], len(entries)], strict=False):
        existing = files_at(repo, entries[cut - 1].at) | edited(entries[:cut], repo)
        if ever := edited(entries[cut:], repo) & existing:
            yield cut, edited(entries[cut:end], repo) & existing, ever


def cuts(entries):
    if not any(entry.kind == "typed" for entry in entries):
        return []  # A subagent.
    made = [run for run in commands.runs(entries) if "git commit" in run.name and not run.failed]
    found, worked_at = {run.place + 1 for run in made}, 0
    for place, entry in enumerate(entries):
        if entry.kind == "typed" and worked_at and entry.at - worked_at >= PAUSE:
            found.add(place)
            worked_at = 0
        elif entry.kind in ("reply", "tool"):
            worked_at = entry.at
    return sorted(found)


def edited(entries, repo):
    targets = (
        t for entry in entries if entry.call and not entry.failed for t in entry.call.targets
    )
    paths = {target.path for target in targets if target.action == "edit"}
    return {path.removeprefix(f"{repo}/") for path in paths if path.startswith(f"{repo}/")}


def files_at(repo, at):
    """The files of the last commit before this time, on any branch."""
    return files_of(repo, git(repo, "rev-list", "-1", "--branches", f"--before={at // 1000}"))


@cache
def files_of(repo, commit):
    return set(git(repo, "ls-tree", "-r", "--name-only", commit).split("\n")) if commit else set()


def git(repo, *args):
    return subprocess.check_output(["git", "-C", repo, *args], text=True).strip()


def is_named(path, text):
    """By its whole path: a bare name may be another file's."""
    return re.search(rf"(?:(?<![\w/.-])|/git-sync/){re.escape(path)}(?![\w/])", text)


if __name__ == "__main__":
    raise SystemExit(main())

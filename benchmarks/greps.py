"""Replays the git-sync team's Grep calls with search_smart, and compares them with ripgrep.

python benchmarks/greps.py HOME

HOME is a scratch copy of that team's home. Each call is made over MCP, on the last commit before
it, or else the first that has its path. The two order their hits differently, so a call's
`head_limit` is lifted on both sides.
"""

import argparse
import json
import re
import subprocess
from collections import Counter

import measure
from context import Client

NAMES = {"pattern": "pattern", "path": "root", "glob": "glob", "type": "type"}
NAMES |= {"-A": "after", "-B": "before", "-C": "context", "context": "context"}
OUTPUTS = {"content": "lines", "files_with_matches": "files", "count": "count"}


def main():
    home = measure.scratch_home(argparse.ArgumentParser(description=__doc__)).home
    repo, outcomes, sizes = home / "code/git-sync", Counter(), Counter()
    calls = grep_calls(home)
    with measure.daemon(home):
        client = Client(home, repo)
        for at, call in calls:
            commit = git(repo, "rev-list", "-1", "--branches", f"--before={at}")
            git(repo, "checkout", "-q", "--detach", commit)
            if (path := repo / call.get("path", "")).is_relative_to(repo) and not path.exists():
                having = git(
                    repo, "log", "--branches", "--diff-filter=AM", "--format=%H", "--", path
                )
                git(repo, "checkout", "-q", "--detach", *having.split()[-1:])
            outcomes[outcome := replayed(client, repo, call, sizes)] += 1
            if outcome in ("different", "inexpressible"):
                print(outcome, call)
        git(repo, "checkout", "-q", "main")
        client.process.communicate()
    card, lost = measure.Scorecard(), outcomes["inexpressible"]
    card.add("Cannot be expressed", 100 * lost / len(calls), "%", 5, f"{lost} of {len(calls)}")
    same = f"{outcomes['same']} have the same, {outcomes['none']} none in either"
    detail = f"{same}, and {outcomes['missing']} a path that no commit has"
    card.add("Hits differ from ripgrep's", outcomes["different"], "", 0, detail)
    card.add(
        "Size beside ripgrep's output", sizes["ours"] / sizes["theirs"], "x", None, "uncut answers"
    )
    return card.missed


def git(repo, *args):
    return subprocess.check_output(["git", "-C", repo, *args], text=True).strip()


def grep_calls(home):
    calls = {}
    for path in home.glob(".claude/projects/**/*.jsonl"):
        for record in (json.loads(line) for line in path.open() if '"Grep"' in line):
            blocks = record.get("message", {}).get("content")
            for block in blocks if isinstance(blocks, list) else ():
                if block.get("name") == "Grep":
                    calls[block["id"]] = record["timestamp"], block["input"]
    return sorted(calls.values(), key=lambda call: call[0])


def replayed(client, repo, call, sizes):
    path = repo / call.get("path", "")
    if call.keys() - {*NAMES, "-n", "-i", "output_mode", "head_limit"}:
        return "inexpressible"
    if not path.is_relative_to(repo):
        return "inexpressible"
    if not path.exists():
        return "missing"
    asked = {NAMES[name]: value for name, value in call.items() if name in NAMES}
    asked["pattern"] = ("(?i)" if call.get("-i") else "") + call["pattern"]
    output = OUTPUTS[call.get("output_mode", "files_with_matches")]
    ours = client.text("search_smart", **asked, output=output, limit=0)
    theirs = ripgrep(repo, call, path, output)
    found, expected = our_rows(ours, output, asked), their_rows(theirs, output)
    if re.search(r"^\[[\d,]+ more hit", ours, re.M) and found <= expected:  # One reply is full.
        found = our_rows(client.text("search_smart", **asked, output="count", limit=0), "count", {})
        expected = their_rows(ripgrep(repo, call, path, "count"), "count")
    else:
        sizes.update(ours=len(ours), theirs=len(theirs))
    return "different" if found != expected else "same" if found else "none"


def ripgrep(repo, call, path, output):
    pattern = call["pattern"].replace('\\"', '"')  # Before version 14 it refuses that escape.
    command = ["rg", "--no-config", "--hidden", "--glob=!.git", "-H", "-n", "-e", pattern]
    command += {"lines": ["--null"], "files": ["-l"], "count": ["-c"]}[output]
    flags = {
        "glob": "--glob",
        "type": "--type",
        "-A": "-A",
        "-B": "-B",
        "-C": "-C",
        "context": "-C",
    }
    command += [word for name in flags.keys() & call for word in (flags[name], str(call[name]))]
    command += ["-i"] if call.get("-i") else []
    done = subprocess.run([*command, path], cwd=repo, capture_output=True, text=True)
    return done.stdout.replace(f"{repo}/", "")


def their_rows(text, output):
    """Files, or files with counts, or the path and number of each line, with `:` for a hit."""
    if output != "lines":
        return set(text.splitlines())
    return set(re.findall(r"^(.*)\0(\d+[:-])", text, re.M))


def our_rows(text, output, asked):
    lines = [line for line in text.splitlines() if not line.startswith(("[", "No hits"))]
    if output != "lines":
        return set(lines)
    if not asked.keys() & {"before", "after", "context"}:
        return {re.match(r"(.*?):(\d+:)", line).groups() for line in lines}
    files = [part.split("\n") for part in "\n".join(lines).split("\n\n")]
    numbers = ((path, re.match(r"\d+[:-]", row)) for path, *rows in files for row in rows)
    return {(path, number[0]) for path, number in numbers if number}


if __name__ == "__main__":
    raise SystemExit(main())

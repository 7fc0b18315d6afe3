"""Speed of the context layer on one repository: cold index, sync, get_context, and the hook.

python benchmarks/context.py SCRATCH_HOME --repository PATH [--times 10] [--tasks FILE]

The repository is copied. With --times, its files are there that often, each copy made distinct.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import time
from itertools import count
from pathlib import Path

from measure import AGENTCTX, MB, Scorecard, daemon, environment, run, scratch_home, until

TASKS = ["fix the handling of empty values", "add an option to skip checks at start-up"]
NUMBERS = count()


def git(home, repo, *args):
    identity = "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"
    return run(home, "git", *identity, "-c", "gc.auto=0", "-C", repo, *args)


def copy(source, home, times):
    repo = home / "repository"
    for number in range(times):
        folder = repo / f"part{number}" if times > 1 else repo
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".git", ".ai-context"))
        for path in folder.rglob("*") if number else ():
            if path.suffix in (".py", ".js", ".ts", ".txt", ".html", ".md", ".rst"):
                path.write_bytes(path.read_bytes() + b"\n" * number)
    git(home, repo, "init")
    git(home, repo, "add", "--all", "--force")
    git(home, repo, "commit", "-m", "Begin")
    git(home, repo, "gc")
    return repo


def edit(file):
    name = f"added_{next(NUMBERS)}"
    with file.open("a") as out:
        out.write(f"\n\ndef {name}():\n    pass\n")
    return name


def sync_time(home, repo, file):
    def once():
        edit(file)
        git(home, repo, "commit", "-m", "Edit", "--", file)
        return run(home, AGENTCTX, "sync", "--repo", repo)[0]

    return statistics.median(once() for _ in range(7))


class Client:
    def __init__(self, home, repo):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([AGENTCTX, "mcp"], env=environment(home), cwd=repo, **pipes)

    def call(self, tool, **arguments):
        started = time.perf_counter()
        self.text(tool, **arguments)
        return (time.perf_counter() - started) * 1000

    def connect(self):
        """The milliseconds until the tools are listed, which an agent asks for as it starts."""
        started = time.perf_counter()
        assert self.request("tools/list")["tools"]
        return (time.perf_counter() - started) * 1000

    def text(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result["isError"], result
        return result["content"][0]["text"]

    def request(self, method, **params):
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params["_meta"] = meta
        message = {"jsonrpc": "2.0", "id": next(NUMBERS), "method": method, "params": params}
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]


def serving(card, home, repo, file, tasks, most):
    client = Client(home, repo)
    card.add("first client's list of tools", client.connect(), " ms", None, "loads the MCP SDK")
    card.add("first get_context", client.call("get_context", task=tasks[0]), " ms")
    time.sleep(2.5)  # Unwatched files that have only just changed are looked at on every call.
    second = client.call("get_context", task=tasks[0])
    card.add("second get_context", second, " ms", None, "sets the watches")
    times = sorted(client.call("get_context", task=task) for task in tasks * (1 + 20 // len(tasks)))
    slowest = f"slowest of {len(times)}: {times[-1]:.0f} ms"
    card.add("warm get_context, median", statistics.median(times), " ms", most, slowest)
    edited = [edit(file) and client.call("get_context", task=task) for task in (tasks * 9)[:9]]
    card.add("get_context after an edit", statistics.median(edited), " ms")
    client.process.communicate()


def hooked(card, home, repo, file, name):
    symbols, commits, arrivals = repo / ".ai-context/SYMBOLS.md", [], []
    for _ in range(7):
        added = edit(file).encode()
        commits.append(git(home, repo, "commit", "-m", "Edit", "--", file)[0])
        arrivals.append(
            until(lambda added=added: time.sleep(0.03) or added in symbols.read_bytes())
        )
        time.sleep(1)
    card.add(f"commit to SYMBOLS.md, {name}", statistics.median(arrivals), " s")


def hook_time(home, repo):
    def once():
        time.sleep(1.5)  # Until the sync that it has started is over.
        started = time.perf_counter()
        subprocess.run(
            [repo / ".git/hooks/post-commit"], env=environment(home), cwd=repo, check=True
        )
        return (time.perf_counter() - started) * 1000

    return statistics.median(once() for _ in range(5))


def processor_time():
    """The seconds that all processes which have ended have used, with their workers."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path, required=True)
    parser.add_argument("--times", type=int, default=1)
    parser.add_argument("--tasks", type=Path, help="JSON lines with `package` and `query`")
    args = scratch_home(parser)
    home, card, tasks = args.home, Scorecard(), TASKS
    home.mkdir(parents=True)
    if args.tasks:
        rows = map(json.loads, args.tasks.read_text().splitlines())
        tasks = [row["query"] for row in rows if row["package"] in args.repository.name]
    repo = copy(args.repository, home, args.times)
    file = sorted(repo.rglob("*.py"), key=lambda path: abs(path.stat().st_size - 20_000))[0]
    os.sync()

    def target(value):
        return value if args.times == 1 else None

    before = processor_time()
    seconds, output = run(home, AGENTCTX, "init", "--yes", "--json", "--repo", repo)
    busy = f"{processor_time() - before:.1f} s of processor time"
    size = sum(path.stat().st_size for path in home.glob(".cache/agentctx/index/*")) / MB
    found = "{files:,} files, {symbols:,} definitions".format(**json.loads(output))
    card.add("cold index (init)", seconds, " s", target(3), f"{found}, {size:.0f} MB, {busy}")
    card.add("a hook's own time", hook_time(home, repo), " ms", 50)
    run(home, AGENTCTX, "init", "--undo", "--repo", repo)
    card.add("sync, map not yet committed", sync_time(home, repo, file), " s", target(0.5))
    git(home, repo, "add", ".ai-context")
    git(home, repo, "add", "--force", ".ai-context/ARCHITECTURE.md")
    git(home, repo, "commit", "-m", "Add the context")
    card.add("sync, daemon down", sync_time(home, repo, file), " s", target(0.5))
    with daemon(home):
        card.add("sync, daemon up", sync_time(home, repo, file), " s", target(0.5))
    run(home, AGENTCTX, "init", "--yes", "--repo", repo)
    hooked(card, home, repo, file, "daemon down")
    with daemon(home) as process:
        hooked(card, home, repo, file, "daemon up")
        serving(card, home, repo, file, tasks, target(40))
        time.sleep(6)
        card.add("daemon's memory afterwards", process.memory_info().rss / MB, " MB")
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

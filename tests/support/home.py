"""A scratch home, and agentctx run against it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
import pytest

from agentctx.client import daemon_process, remote
from agentctx.core.caller import Caller
from agentctx.core.folders import Folders
from agentctx.operations import table
from agentctx.operations.base import HANDLERS
from agentctx.store import queries, timelines
from tests.support import forks

PROGRAM = forks.PROGRAM
SAMPLES = Path(__file__).resolve().parents[3] / "shared" / "data"


def samples(pattern):
    """Real transcripts are not part of the repository; these tests skip without them."""
    found = sorted(path.parent for path in SAMPLES.glob(pattern))
    absent = pytest.param(None, marks=pytest.mark.skip("no sample homes"))
    return [pytest.param(path, id=path.name) for path in found] or [absent]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Home:
    def __init__(self, path):
        self.path = Path(path).resolve()
        self.env = {"HOME": str(self.path), "PATH": "/usr/bin:/bin", "AGENTCTX_OFFLINE": "1"}
        self.env |= {"TZ": "UTC", "LANG": "C.UTF-8"}
        base = self.path / "Library/Application Support/agentctx"
        linux = sys.platform == "linux"
        self.folders = Folders(
            self.path / ".config/agentctx" if linux else base,
            self.path / ".local/share/agentctx" if linux else base,
            self.path / (".local/state/agentctx/log" if linux else "Library/Logs/agentctx"),
            self.path / (".cache/agentctx" if linux else "Library/Caches/agentctx"),
        )
        self.store = self.folders.store
        self._processes = []

    def another(self):
        return Home(tempfile.mkdtemp(dir=self.path))

    def fill_from(self, sample):
        shutil.copytree(sample, self.path, dirs_exist_ok=True, copy_function=shutil.copyfile)
        subprocess.run(["chmod", "-R", "u+w", self.path], check=True)

    def write(self, name, data, mode="wb"):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write(data.encode() if isinstance(data, str) else data)
        return path

    def add(self, *transcripts):
        return [self.write(each.name, each.data) for each in transcripts][-1]

    def configure(self, text):
        self.write(self.folders.settings, text)

    def run(self, op, env=None, cwd=None, **params):
        caller = Caller(str(cwd or self.path), str(self.path), self.env | (env or {}))
        result = table.run(op, params, caller, folders=self.folders)
        if op in HANDLERS:  # Every result that any test sees must be what its type says.
            msgspec.convert(json.loads(json.dumps(result)), HANDLERS[op][0].result)
        return result

    def totals(self, **params):
        return self.run("usage", **params)["totals"]

    def rows(self, by, field="requests", **params):
        return {row["key"]: row[field] for row in self.run("usage", by=by, **params)["rows"]}

    def audit(self, op="audit", **params):
        return self.run(op, **{"everywhere": True, "days": 0} | params)

    def skipped(self):
        return self.run("usage")["ingest"]["skipped"]["reasons"]

    def sql(self, query, *terms):
        with closing(sqlite3.connect(self.store, timeout=30)) as db, db:
            return db.execute(query, terms).fetchall()

    def timelines(self):
        """Every thread's events, by its id, after catching up."""
        self.run("usage")
        with closing(sqlite3.connect(self.store)) as db:
            sessions = queries.sessions(db, queries.Scope())
            return {t.native: t for s in sessions for t in timelines.load(db, s.id) if t.events}

    def cli(self, *args, env=None, cwd=None, code=0, input=None, **more):
        """Run agentctx to its end. A test of how it starts or what it imports passes `fresh`."""
        stdin = subprocess.DEVNULL if input is None else subprocess.PIPE
        streams = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        more = streams | {"cwd": cwd or self.path, "text": True} | more
        process = self.spawn(*map(str, args), env=env, **more)
        printed = process.communicate(input, timeout=120)
        done = subprocess.CompletedProcess(process.args, process.returncode, *printed)
        assert "Traceback" not in done.stderr
        assert "unexpected" not in done.stderr.replace("unexpected type", "")
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *args, **more):
        return json.loads(self.cli(*args, "--json", **more).stdout)

    def spawn(self, *args, env=None, program=(PROGRAM,), **more):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = forks.start(
            [*program, *args], env=self.env | (env or {}), **{"cwd": self.path} | quiet | more
        )
        self._processes.append(process)
        return process

    def start_daemon(self, **more):
        process = self.spawn("daemon", "run", **more)
        until(lambda: daemon_process.pid(str(self.path)) == process.pid and self.is_listening())
        return process

    def is_listening(self):
        return remote.is_listening(str(self.path))

    def stored(self):
        """Requests in the store, without catching up."""
        with suppress(sqlite3.OperationalError):
            return (
                self.sql("SELECT total(requests) FROM rollup")[0][0] if self.store.exists() else 0
            )
        return 0

    def log(self):
        return self.folders.log.read_text() if self.folders.log.exists() else ""

    def end_processes(self):
        for process in self._processes:
            process.kill()
            with process, suppress(OSError):
                pass
        daemon_process.stop(str(self.path))  # One that a command under test started for itself.


@contextmanager
def isolated(home, monkeypatch):
    """Put this process in the home, with none of the user's environment."""
    for name in list(os.environ):
        if not name.startswith(("PYTEST", "LD_")):
            monkeypatch.delenv(name)
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home.path)
    yield home
    home.end_processes()


def git(folder, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", *identity, "-C", folder, *args], capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="replace")


def repository(path):
    path.mkdir(parents=True)
    git(path, "init")
    git(path, "commit", "--allow-empty", "-m", "Begin")
    return path

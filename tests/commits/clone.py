"""A real repository that changes as a scripted session goes on, on the session's clock."""

import json
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.support.transcripts import START, Claude

REST = "(rest)"


class Clone:
    def __init__(self, home, name="shop"):
        self.home, self.path = home, home.path / name
        self.now, self.sessions, self._lines = datetime.fromisoformat(START), [], 0
        self.path.mkdir()
        self.git("init", "-q", "-b", "main")
        with (self.path / ".git/config").open("a") as config:
            config.write("[user]\nname = Ada\nemail = ada@example.invalid\n")
        self.change("a.py", "b.py", "c.py")
        self.commit("Begin")

    def wait(self, **span):
        self.now = max([self.now, *(each.now for each in self.sessions)]) + timedelta(**span)
        return self.now

    def git(self, *args, cwd=None, **env):
        at = self.wait(seconds=1).isoformat()
        env |= {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": at, "GIT_EDITOR": "true"}
        done = subprocess.run(
            ["git", *args], cwd=cwd or self.path, env=self.home.env | env, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def change(self, *files, cwd=None):
        for file in files:
            self._lines += 1
            (path := Path(cwd or self.path, file)).parent.mkdir(exist_ok=True)
            with path.open("a") as opened:
                opened.write(f"value_{self._lines} = 1\n")

    def commit(self, subject, *options, cwd=None, **env):
        """Commit everything by hand, a minute later, and return the id."""
        self.wait(minutes=1)
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-m", subject, *options, cwd=cwd, **env)
        return self.head(cwd)

    def head(self, cwd=None):
        return self.git("rev-parse", "HEAD", cwd=cwd)

    def forget_old_commits(self):
        self.git("reflog", "expire", "--expire=all", "--all")
        self.git("gc", "-q", "--prune=now")

    def session(self, id, branch="main", cwd=None):
        at = self.wait(hours=1).isoformat()
        self.sessions.append(session := Session(id, cwd or self.path, at, branch))
        session.clone = self
        return session.prompt()

    def run(self, op, **params):
        self.home.add(*self.sessions)
        return self.home.run(op, cwd=self.path, **params)

    def usage(self, by="commit", **params):
        """The rows by key. They and the fates must add up to the totals."""
        result = self.run("usage", by=by, **params)
        for rows in (result["rows"], result["fates"]):
            for name, total in result["totals"].items():
                assert sum(row[name] for row in rows) == pytest.approx(total), name
        return {row["key"]: row for row in result["rows"]}

    def links(self):
        rows = self.usage().values()
        return {
            r["key"]: {e["session"]: e["basis"] for e in r["links"]} for r in rows if r["links"]
        }

    def requests(self, by="commit", **params):
        return {key: row["requests"] for key, row in self.usage(by, **params).items()}

    def fates(self):
        return {row["key"]: row["requests"] for row in self.run("usage", by="commit")["fates"]}

    def audit(self, kind, name, **params):
        return self.run("work", kind=kind, name=name, days=0, **params)


class Session(Claude):
    """Each of its steps is one request."""

    def stamp(self):
        self.now = self.clone.wait(seconds=1)
        return self.now.isoformat()

    def write(self, file):
        self.clone.change(file, cwd=self.cwd)
        return self.edit(file)

    def run(self, command, act):
        """Call the shell. `act` runs between the call and its result, and returns the output."""
        self.shell(command)
        result = self.lines.pop()["message"]["content"][0]
        return self.add("user", message={"content": [result | {"content": act()}]})

    def commit(self, subject, *options):
        def act():
            self.clone.git("add", "-A", cwd=self.cwd)
            return self.clone.git("commit", "-m", subject, *options, cwd=self.cwd)

        self.run(f"git add -A && git commit {' '.join(options)} -m {json.dumps(subject)}", act)
        return self.clone.head(self.cwd)

    def open_pull(self, number, repository="acme/shop"):
        address = f"https://example.invalid/{repository}/pull/{number}\n"
        return self.run("gh pr create --fill", lambda: address)

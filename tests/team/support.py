"""Steps that the team's tests share."""

import os
import pty
from unittest import mock

from tests.support.home import git


def sent(member, **params):
    """Push, agreeing to all that waits. Return how many requests were sent and taken off."""
    result = member.run("team_push", **{"yes": True} | params)
    return result["requests"], result["removed"]


def waiting(member, **params):
    """Push as the daemon does. Return the names of the projects that were not agreed to."""
    return [each["name"] for each in member.run("team_push", **params)["waiting"]]


def rows(member, by, field="requests", **params):
    return {row["key"]: row[field] for row in member.run("team_usage", by=by, **params)["rows"]}


def clone(home, name, url=None, founded=None):
    """Return a repository with a history of its own."""
    (folder := home.path / name).mkdir(parents=True)
    git(folder, "init")
    with_date = {"GIT_COMMITTER_DATE": founded} if founded else {}
    with mock.patch.dict(os.environ, with_date):
        git(folder, "commit", "--allow-empty", "-m", f"Begin {folder} {url}")
    if url:
        git(folder, "remote", "add", "origin", url)
    return folder


def at_a_terminal(member, *args, typed, code=0):
    ours, theirs = pty.openpty()
    with open(ours, "wb", buffering=0) as keyboard, open(theirs) as stdin:
        keyboard.write(typed.encode())
        return member.cli(*args, stdin=stdin, code=code)

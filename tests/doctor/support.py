"""Single checks, run in process."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from agentctx.core import caller
from agentctx.operations.doctor import table
from tests.support.home import PROGRAM


def examine(home, *ids, env=None, cwd=None, **more):
    asking = caller.Caller(str(cwd or home.path), str(home.path), home.env | (env or {}))
    return table.examine(asking, home.folders, only=ids, **more)


def check(home, id, **more):
    """The worst that one check finds."""
    order = ["fail", "warn", "ok", "skipped"]
    return min(examine(home, id, **more)["checks"], key=lambda each: order.index(each["status"]))


def expect(home, id, status, words="", **more):
    row = check(home, id, **more)
    assert row["status"] == status, row
    assert words in row["found"]
    assert bool(row["remedy"]) == (status in ("warn", "fail"))
    return row


def follow(home, row, **more):
    """Runs the first command in the remedy, as a user would."""
    path = f"{Path(PROGRAM).parent}:{home.env['PATH']}"
    command = re.search("`(.+?)`", row["remedy"])[1]
    command += " --yes" * command.startswith(("agentctx connect", "agentctx init"))
    subprocess.run(command, shell=True, check=True, env=home.env | {"PATH": path}, **more)


def snapshot(home):
    return {
        path: (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in home.path.rglob("*")
    }


def unshare(*flags):
    command = [shutil.which("unshare") or "unshare", *flags]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("no user namespaces")
    return command


def unprivileged():
    """A prefix under which permissions count, even for root."""
    return unshare("-U") if os.getuid() == 0 else []

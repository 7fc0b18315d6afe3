"""Runs operations on generated transcripts, in a home and a store that are thrown away."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from agentctx.api import context, digest, notes, tasks
from agentctx.api.base import Op, P, Progress, R, flattened, unflattened
from agentctx.core import clock
from agentctx.core.caller import LOCATIONS, Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import Folders
from agentctx.demo import checkouts, story
from agentctx.operations import table
from agentctx.operations.base import unwatched

NEED_GIT = "explorer", "work"  # The other operations are spared making the repositories.


def run(op: Op[P, R], params: P, caller: Caller) -> R:
    if "everywhere" in (flat := flattened(params)):  # The caller's repository is not here.
        params = unflattened(op.params, flat | {"everywhere": flat["repo"] is None})
    if op.name in NEED_GIT or flat.get("by") in ("commit", "pr"):
        with staged(caller, with_context=False) as stage:
            return stage.perform(op, params, unwatched)
    with tempfile.TemporaryDirectory(prefix="agentctx-demo-") as folder:
        home = Path(folder)
        story.write(home, clock.now())
        env = {name: value for name, value in caller.env.items() if not _names_a_place(name)}
        visitor = Caller(story.SHOP.path, folder, env)
        result = table.call(op, params, visitor, folders=Folders(home, home, home))
    result["demo"] = True
    return result


def _names_a_place(variable: str) -> bool:
    return variable in LOCATIONS or variable.endswith("_AUDIT_DB")


class DemoHome:
    """A demo home that lasts, with real repositories to change. Results call it /demo."""

    def __init__(self, home: Path, caller: Caller, with_context: bool = True) -> None:
        self._with_context = with_context
        # No other variable is kept: one could name a store, a model or a command of the user's.
        env = {name: value for name, value in caller.env.items() if name == "TZ"}
        shop = checkouts.place(home, story.SHOP)
        self._visitor = Caller(str(shop), str(home), env | {"AGENTCTX_OFFLINE": "1"})
        self._home, self._folders = home, Folders(home, home, home)
        self._lock, self._furnished, self._closed = Lock(), False, False

    def perform(self, op: Op[P, R], params: P, progress: Progress) -> R:
        if (repo := (flat := flattened(params)).get("repo")) is not None:
            checkout = checkouts.place(self._home, project(repo))
            params = unflattened(op.params, flat | {"repo": str(checkout)})
        with self._lock:
            if self._closed:
                raise AgentctxError("The demo is over.")
            if not self._furnished:
                self._furnish()
                self._furnished = True
            result = self._call(op, params, progress)
        real = json.dumps(str(self._home))[1:-1]
        result = json.loads(json.dumps(result).replace(real, checkouts.ROOT))
        result["demo"] = True
        return result

    def close(self) -> None:
        """Wait for the operation at work, which would otherwise make the home again."""
        self._closed = True
        with self._lock:
            pass

    def _furnish(self) -> None:
        self._folders.settings.write_text("[notify]\ndesktop = false\n")
        checkouts.write(self._home, clock.now())
        if not self._with_context:
            return
        self._call(context.INIT, context.InRepo())
        for decision in checkouts.DECISIONS:
            self._call(notes.DECIDE, decision)
        self._call(notes.GOTCHA, checkouts.GOTCHA)
        for task in checkouts.TASKS:
            self._call(tasks.TASK, tasks.TaskParams(task))
        self._call(digest.DIGEST, digest.DigestParams(send=True))

    def _call(self, op: Op[P, R], params: P, progress: Progress = unwatched) -> R:
        return table.call(op, params, self._visitor, progress, self._folders)


def project(path: str) -> story.Project:
    for each in checkouts.PROJECTS:
        if each.path == path.rstrip("/"):
            return each
    known = " and ".join(each.path for each in checkouts.PROJECTS)
    raise UsageError(f"{path} is not in the demo, whose repositories are {known}.")


@contextmanager
def staged(caller: Caller, with_context: bool = True) -> Iterator[DemoHome]:
    """Yield a demo home. git then ignores the user's settings, which may name hooks or a key."""
    quiet = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    before = {name: os.environ[name] for name in quiet if name in os.environ}
    with tempfile.TemporaryDirectory(prefix="agentctx-demo-") as folder:
        stage = DemoHome(Path(folder).resolve(), caller, with_context)
        os.environ.update(quiet)
        try:
            yield stage
        finally:
            stage.close()
            for name in quiet:
                del os.environ[name]
            os.environ.update(before)

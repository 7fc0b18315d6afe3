"""Runs operations on generated transcripts, in a home and a store that are thrown away."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from agentctx.core import clock
from agentctx.core.caller import LOCATIONS, Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import Folders
from agentctx.demo import checkouts, story
from agentctx.ingest.catchup import Progress
from agentctx.operations import table
from agentctx.operations.base import Result


def run(name: str, params: dict[str, Any], caller: Caller) -> Result:
    with tempfile.TemporaryDirectory(prefix="agentctx-demo-") as folder:
        home = Path(folder)
        story.write(home, clock.now())
        env = {name: value for name, value in caller.env.items() if not _moves(name)}
        if "everywhere" in params:  # The caller's own repository is not in the demo.
            params = params | {"everywhere": params["repo"] is None}
        visitor = Caller(story.SHOP.path, folder, env)
        folders = Folders(home, home, home)
        return {"demo": True, **table.run(name, params, visitor, folders=folders)}


def _moves(variable: str) -> bool:
    return variable in LOCATIONS or variable.endswith("_AUDIT_DB")


class Stage:
    """A demo home that lasts, with real repositories to change. Results call it /demo."""

    def __init__(self, home: Path, caller: Caller) -> None:
        # No other variable is kept: one could name a store, a model or a command of the user's.
        env = {name: value for name, value in caller.env.items() if name == "TZ"}
        shop = checkouts.place(home, story.SHOP)
        self._visitor = Caller(str(shop), str(home), env | {"AGENTCTX_OFFLINE": "1"})
        self._home, self._folders = home, Folders(home, home, home)
        self._turn, self._furnished, self._closed = Lock(), False, False

    def perform(
        self, name: str, params: dict[str, Any], progress: Progress, here: bool = True
    ) -> Result:
        if (repo := params.get("repo")) is not None:
            params = params | {"repo": str(checkouts.place(self._home, project(repo)))}
        with self._turn:
            if self._closed:
                raise AgentctxError("The demo is over.")
            if not self._furnished:
                self._furnish()
                self._furnished = True
            result = table.run(name, params, self._visitor, progress, self._folders)
        real = json.dumps(str(self._home))[1:-1]
        return {"demo": True, **json.loads(json.dumps(result).replace(real, checkouts.ROOT))}

    def close(self) -> None:
        """It waits for the operation at work, which would otherwise make the home again."""
        self._closed = True
        with self._turn:
            pass

    def _furnish(self) -> None:
        self._folders.settings.write_text("[notify]\ndesktop = false\n")
        checkouts.write(self._home, clock.now())
        for name, params in checkouts.SCRIPT:
            table.run(name, params, self._visitor, folders=self._folders)


def project(path: str) -> story.Project:
    for each in checkouts.PROJECTS:
        if each.path == path.rstrip("/"):
            return each
    known = " and ".join(each.path for each in checkouts.PROJECTS)
    raise UsageError(f"{path} is not in the demo, whose repositories are {known}.")


@contextmanager
def staged(caller: Caller) -> Iterator[Stage]:
    """Meanwhile git ignores the user's settings, which may name hooks or a key to sign with."""
    quiet = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    before = {name: os.environ[name] for name in quiet if name in os.environ}
    with tempfile.TemporaryDirectory(prefix="agentctx-demo-") as folder:
        stage = Stage(Path(folder).resolve(), caller)
        os.environ.update(quiet)
        try:
            yield stage
        finally:
            stage.close()
            for name in quiet:
                del os.environ[name]
            os.environ.update(before)

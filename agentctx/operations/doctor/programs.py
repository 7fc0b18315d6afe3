"""Checks that a launcher which we once wrote into a file still starts this agentctx."""

import os
import shlex
import shutil
from pathlib import Path

from agentctx.connect.shell_command import is_launcher
from agentctx.core import processes
from agentctx.core.version import VERSION
from agentctx.operations.doctor.finding import Finding
from agentctx.service import spec

TIMEOUT_SECONDS = 10


def trouble(launcher: list[str], home: str) -> Finding | None:
    """Return what is wrong with the launcher. A user's wrapper need only exist, and is not run."""
    if not launcher:
        return Finding("fail", "It names no program.")
    if not (program := shutil.which(launcher[0])):
        why = "is not executable" if os.path.lexists(launcher[0]) else "is not there"
        return Finding("fail", f"It runs {launcher[0]}, which {why}.")
    if launcher == spec.launcher(home) or not is_launcher(launcher):
        return None
    try:
        argv = [program, *launcher[1:], "--version"]
        ended = processes.run(argv, Path("/"), processes.inherited(), TIMEOUT_SECONDS)
    except processes.NotFound:  # As when the interpreter on its first line is gone.
        return Finding("fail", f"It runs {program}, which cannot be started.")
    if ended.code != 0:
        return Finding("fail", f"It runs {shlex.join(launcher)}, which fails. {ended.last_words}")
    if VERSION not in ended.output.split():
        said = " ".join(ended.output.split())[:60]
        return Finding("warn", f"It runs {program} ({said}), and this is {VERSION}.")
    return None

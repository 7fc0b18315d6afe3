"""Runs the `git` command, in a way that changes nothing and downloads nothing."""

import os
import subprocess
from pathlib import Path

from agentctx.core.errors import AgentctxError

TIMEOUT_SECONDS = 300
_KEPT = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_QUIET = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # Stops the fetch where git is too old to know the line above.
    "LC_ALL": "C",
}


class GitError(AgentctxError):
    """git refused, or could not be run."""


def run(folder: Path, *args: str, stdin: bytes = b"", check: bool = True) -> bytes:
    # Inside a hook, GIT_DIR and GIT_INDEX_FILE would point git at another repository.
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _KEPT}
    try:
        done = subprocess.run(
            # Even a listing would start the program that a repository names as its monitor.
            ["git", "-c", "core.fsmonitor=", "-C", folder, *args],
            input=stdin,
            env=env | _QUIET,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except FileNotFoundError:
        raise GitError("git is not on the PATH. Install it, and try again.") from None
    except subprocess.TimeoutExpired:
        raise GitError(
            f"git took over {TIMEOUT_SECONDS} s in {folder}. Try `git status` there."
        ) from None
    if check and done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:400]
        raise GitError(f"git failed in {folder}: {said}")
    return done.stdout


def fields(output: bytes) -> list[str]:
    """Return the parts of what `-z` prints."""
    return os.fsdecode(output).split("\0")[:-1]

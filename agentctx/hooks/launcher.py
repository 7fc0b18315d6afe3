"""The script, one per clone, that knows where agentctx is, and the line that starts it.

Hook files may be tracked or shared, so they name no path: a clone without the script ignores them.
"""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.git.journal import NAME as JOURNAL
from agentctx.hooks import blocks
from agentctx.hooks.places import Change, Places

SCRIPT = """\
#!/bin/sh
# Created by agentctx. This clone's git hooks start it in the background.
trap '' HUP
# A checkout of files leaves HEAD where it was.
[ "$1" = post-checkout ] && [ "$2" = 0 ] && exit 0
# These describe one git command, and would mislead a daemon that inherited them.
unset $(git rev-parse --local-env-vars) GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_EDITOR GIT_REFLOG_ACTION
{launcher} hook run --event "$1" </dev/null >/dev/null 2>&1
exit 0
"""


def path(places: Places) -> Path:
    return places.common / "agentctx" / "hook"


def start(hook: str, third_argument: str = '"${3-}"') -> str:
    """Return shell code that starts the script in the background.

    The code returns at once, and leaves the caller its variables, its jobs and its stdin.
    """
    arguments = f"{hook} {third_argument}" if hook == "post-checkout" else hook
    run = f'd=$(git rev-parse --git-common-dir) && exec "$d/agentctx/hook" {arguments}'
    # The trap comes before the fork, as lefthook closes a job's terminal the moment it returns.
    return f"(trap '' HUP; ({run}) &) </dev/null >/dev/null 2>&1 || true"


def block(hook: str) -> bytes:
    purpose = "# Tells agentctx that HEAD moved. Does nothing in a clone that does not use it."
    return blocks.BEGIN + f"{purpose}\n{start(hook)}\n".encode() + blocks.END


def script(launcher: list[str]) -> bytes:
    if not launcher or not os.path.isabs(launcher[0]):
        raise AgentctxError(
            f"A git hook cannot rely on PATH to find {shlex.join(launcher)!r}. "
            "Run agentctx by its full path."
        )
    return os.fsencode(SCRIPT.format(launcher=shlex.join(launcher)))


def program(places: Places) -> list[str]:
    """Return the command by which the script starts agentctx; empty if it has none."""
    found = re.search(r"^(.+) hook run --event ", os.fsdecode(blocks.read(path(places))), re.M)
    try:
        return shlex.split(found[1]) if found else []
    except ValueError:
        return []


def write(places: Places, text: bytes, dry_run: bool) -> Change:
    file = path(places)
    if blocks.read(file) == text and blocks.is_runnable(file):
        return Change("launcher", file, "unchanged")
    action = "updated" if os.path.lexists(file) else "created"
    if not dry_run:
        if file.is_symlink():
            file.unlink()
        write_atomically(file, text, 0o755)
        file.chmod(0o755)
    return Change("launcher", file, action)


def remove(places: Places) -> list[Change]:
    file = path(places)
    if not os.path.lexists(file):
        return []
    file.unlink()
    file.with_name(JOURNAL).unlink(missing_ok=True)
    with suppress(OSError):  # Something else is kept there.
        file.parent.rmdir()
    return [Change("launcher", file, "removed")]

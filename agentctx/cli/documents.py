"""Saves a report where the user asks, and says whether git would commit it."""

import os
from contextlib import nullcontext
from pathlib import Path

from agentctx.cli.output import warn
from agentctx.core import private_output
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import user_folders
from agentctx.core.git import ignoring


def save(file: str, text: str, private: bool = True) -> None:
    path = Path(file).expanduser()
    mode = 0o600 if path == user_folders().report else 0o644
    try:
        with private_output.file(path) if private else nullcontext():
            write_atomically(path, text.encode(errors="replace"), mode)
    except OSError as error:
        raise AgentctxError(
            f"Cannot write {file}: {error.strerror}. Choose another path."
        ) from error
    if private:
        say_if_ignored(path)


def hide_standard_output() -> None:
    """Have git ignore the new file that the shell has sent our output to, as in `> brief.md`."""
    if os.path.isfile(1) and not os.path.getsize(1):
        import psutil

        for each in psutil.Process().open_files():
            if each.fd == 1:
                ignoring.exclude([path := Path(each.path)])
                say_if_ignored(path)


def say_if_ignored(path: Path) -> None:
    if (ignored := private_output.is_ignored(path)) is None:
        return
    if ignored:
        warn(f"git ignores {path.name}, as it tells of your sessions. `git add -f` shares it.")
    else:
        warn(f"git does not ignore {path.name}, which tells of your sessions.")

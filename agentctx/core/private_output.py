"""Keeps what a command writes about the user's sessions out of git, wherever it is written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from agentctx.core.errors import UsageError
from agentctx.core.files import DRAFTS, write_atomically
from agentctx.core.git import ignoring

_SIGNATURE = f"# Created by agentctx: these files are private.\n/.gitignore\n{DRAFTS}\n"


@contextmanager
def file(path: Path) -> Iterator[None]:
    """Keep the file that the block writes out of git. A tracked one is shared on purpose."""
    real = Path(os.path.realpath(path))
    with ignoring.excluding([] if real.exists() and not real.is_file() else [real]):
        yield


def is_ignored(path: Path) -> bool | None:
    """Return whether git ignores the file, or None if the file is in no repository."""
    real = Path(os.path.realpath(path))
    if not ignoring.repository_of(real):
        return None
    return not ignoring.exposed(real.parent, [real.name])


@contextmanager
def files(folder: Path, names: Sequence[str]) -> Iterator[None]:
    """Keep the conversation that the block writes out of git. Raise if git would see it.

    A folder that has nothing else gets a .gitignore, which goes with it wherever it is moved.
    """
    real = Path(os.path.realpath(folder))
    with ignoring.excluding([] if _ignore_within(real, names) else [real / n for n in names]):
        if seen := ignoring.exposed(real, names):
            raise UsageError(
                f"git would commit {folder / seen[0]}, as it is tracked or a rule lets it in. "
                "Give --out a new folder."
            )
        yield


def _ignore_within(folder: Path, names: Sequence[str]) -> bool:
    """List the names in the folder's own .gitignore, and return whether that was possible.

    It is not if the folder is shared with other files, or its .gitignore is somebody else's.
    """
    rules = folder / ".gitignore"
    if rules.is_symlink():
        return False
    if rules.is_file():
        text = os.fsdecode(rules.read_bytes())
    else:
        text = _SIGNATURE if set(os.listdir(folder)) <= set(names) else ""
    if not text.startswith(_SIGNATURE):
        return False
    missing = (f"/{name}\n" for name in names if f"\n/{name}\n" not in text)
    write_atomically(rules, os.fsencode(text.removesuffix("\n") + "\n" + "".join(missing)), 0o600)
    return True

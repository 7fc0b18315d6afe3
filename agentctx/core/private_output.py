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
    """Around the writing of one file. One that git tracks is shared on purpose, and stays so."""
    real = Path(os.path.realpath(path))
    with ignoring.excluding([] if real.exists() and not real.is_file() else [real]):
        yield


def is_ignored(path: Path) -> bool | None:
    """Whether git passes over the file. None if it is in no repository."""
    real = Path(os.path.realpath(path))
    if not ignoring.repository_of(real):
        return None
    return not ignoring.exposed(real.parent, [real.name])


@contextmanager
def files(folder: Path, names: Sequence[str]) -> Iterator[None]:
    """Around the writing of files and folders that hold a conversation. It raises if git sees one.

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
    """False if the folder is shared with other files, or its .gitignore is somebody else's."""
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

"""What commits changed and said. Only trees are compared, which a blobless clone has too."""

import os
from typing import NamedTuple

from agentctx.core.git import command
from agentctx.core.git.repository import Repository

# Settings of the user's that would change what is printed.
_PLAIN = "--no-renames --no-abbrev --no-color --no-show-signature --no-notes --encoding=UTF-8 -z"


class Change(NamedTuple):
    path: str
    before: bool  # Whether it was a regular file,
    after: bool  # and whether it is one now.


class Commit(NamedTuple):
    id: str
    at: int  # Seconds since the epoch.
    written: int  # When its author made it, which a rebase does not change.
    message: str
    changes: list[Change]


def commits(repository: Repository, *selection: str, changes: bool = True) -> list[Commit]:
    """Return the commits, newest first, as far back as the clone has what is needed."""
    shown = ["--raw", "--root"] if changes else []
    output = command.run(
        repository.root,
        *("log", *_PLAIN.split(), "--format=%H %ct %at %B", *shown, *selection),
        check=False,
    )
    found: list[Commit] = []
    parts = iter(output.split(b"\0"))
    for part in parts:
        if (part := part.lstrip(b"\n")).startswith(b":"):
            old, new = part[1:].split()[:2]
            path = os.fsdecode(next(parts, b""))
            found[-1].changes.append(Change(path, old[:3] == b"100", new[:3] == b"100"))
        elif part:
            id, at, written, message = part.decode(errors="replace").split(" ", 3)
            found.append(Commit(id, int(at or 0), int(written or 0), message.strip(), []))
    return found

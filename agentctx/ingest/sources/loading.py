"""How an agent loads instruction files. Its `instructions.py` has `loading(where, version)`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from agentctx.core.agent_traits import UNLIMITED


class Loading(NamedTuple):
    """The files need not exist. `where.project` is the top of a checkout."""

    user: Sequence[Path]  # Loaded at the start in every project,
    project: Sequence[Path]  # and in this one. Some may be in the folders above it.
    is_stand_in: bool = False  # The project lacks the agent's own file, so it takes another's.
    patterns: Sequence[str] = ()  # A new file that fits one would be loaded at the start too.
    most_bytes: int = UNLIMITED  # Of a project's file. The rest is not loaded.
    drops_comments: bool = False
    import_depth: int = 0  # How far it follows `@path`.
    imports_beside_link: bool = False  # Paths count from a link to the file, and not from the file.
    # What it loads only once a session uses a file:
    nested: Sequence[str] = ()  # the first of these names, in each folder on the way to that file,
    rules: str = ""  # and the files in this folder whose `paths` fit it.


def first_of(paths: Iterable[Path]) -> list[Path]:
    """Return the first of the files that exists, or none."""
    return [path for path in paths if os.path.isfile(path)][:1]

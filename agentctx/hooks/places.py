"""Where a repository keeps its hooks, and what was done to one."""

import os
from pathlib import Path
from typing import NamedTuple

HOOKS = ("post-commit", "post-merge", "post-checkout", "post-rewrite")


class Places(NamedTuple):
    root: Path
    common: Path
    hooks: Path

    def in_working_tree(self, path: Path) -> bool:
        """Return whether the path's name is in the working tree. Links are not followed."""
        named = Path(os.path.normpath(path))

        def under(folder: Path) -> bool:
            return named.is_relative_to(folder) or named.is_relative_to(folder.resolve())

        return under(self.root) and not under(self.common)

    def leads_out(self, path: Path) -> bool:
        """Return whether a link takes the path out of the working tree.

        A clone chooses its own links, and must not choose what we read or where we write.
        """
        return self.in_working_tree(path) and not self.in_working_tree(Path(os.path.realpath(path)))


class Change(NamedTuple):
    hook: str
    path: Path
    action: str
    note: str = ""


class LeftAlone(Exception):
    """This hook cannot be changed safely. The message is the cause and the remedy."""

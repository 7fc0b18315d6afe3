"""Which files the readers may open. They bypass an agent's own permissions, so we check here."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from agentctx.contextlayer import worktree
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import globs
from agentctx.core.confinement import SNIFFED, Refused, confined, holds_key, is_secret, open_regular
from agentctx.core.errors import UsageError


class Access:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, users = workspace, workspace.user_settings.reading
        self._home = Path(workspace.caller.home).resolve()
        at_home = workspace.caller._replace(cwd=workspace.caller.home)
        self._listed = [Path(at_home.absolute(root)).resolve() for root in users.roots]
        self._allowed = globs.matcher(users.allow_secrets)

    def locate(self, given: str) -> tuple[Path, str]:
        """Return the permitted root that holds the path, and the real path below that root."""
        workspace = self._workspace
        if "\0" in given:
            raise UsageError("The path has a NUL character. Check its spelling.")
        path = Path(os.path.realpath(workspace.root / workspace.resolved(given)))
        roots = (root for root in (*self._listed, workspace.root) if path.is_relative_to(root))
        if (root := next(roots, None)) is None or not self._is_open(root, path):
            raise Refused(
                f"{given} is outside the repository {workspace.root}, once links are followed. To "
                f"allow its folder, add that to `roots` under [reading] in "
                f"{workspace.folders.settings}."
            )
        if ".git" in map(str.lower, path.parts):
            raise Refused(f"{given} is inside .git, which only git should use. Ask git instead.")
        name = confined(root, path).relative_to(root).as_posix()
        if (is_secret(given) or is_secret(f"{path}")) and not self._allowed(name):
            raise self._secret(given)
        return root, name

    @contextmanager
    def opened(self, given: str) -> Iterator[tuple[BinaryIO, Path]]:
        root, name = self.locate(given)
        try:
            file = open_regular(root / name)
        except OSError as error:
            raise UsageError(f"Cannot read {given}: {error.strerror}. Check the path.") from None
        with file:
            if holds_key(file.read(SNIFFED)) and not self._allowed(name):
                raise self._secret(given)
            file.seek(0)
            yield file, root / name

    def files(self, given: str) -> tuple[Path, list[str]]:
        """Return a root, and the files at or below the path that are not ignored or secret."""
        root, name = self.locate(given)
        if not (path := root / name).is_dir():
            with self.opened(given):
                return root, [name]
        below = "" if name == "." else f"{name}/"
        names = (below + each for each in worktree.listing(path, self._workspace))
        kept = (n for n in names if not is_secret(n) or self._allowed(n))
        return root, sorted(n for n in kept if self._is_open(root, root / n))

    def _is_open(self, root: Path, path: Path) -> bool:
        """Return whether the path may be read.

        A root that holds the home folder does not open the settings and keys there.
        """
        if root in self._listed or not self._home.is_relative_to(root):
            return True
        if not path.is_relative_to(self._home):
            return False
        first = path.relative_to(self._home).parts[:1]
        return not any(part.startswith(".") or part == "Library" for part in first)

    def _secret(self, given: str) -> Refused:
        return Refused(
            f"{given} looks like a key or credentials file. To allow it, add its name to "
            f"`allow_secrets` under [reading] in {self._workspace.folders.settings}."
        )

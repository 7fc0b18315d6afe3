"""Which files the readers may open. They bypass an agent's own permissions, so we check here."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from agentctx.contextlayer import worktree
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import globs
from agentctx.core.agent_traits import Agent
from agentctx.core.confinement import SNIFFED, Refused, confined, holds_key, is_secret, open_regular
from agentctx.core.errors import UsageError


class Access:
    def __init__(self, workspace: Workspace, agents: Iterable[Agent] = ()) -> None:
        """The files in which the tools of `agents` have saved output may be read as well."""
        self._saved = [place for agent in agents for place in agent.saved_output]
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
            if not any(self._is_saved(path, place) for place in self._saved):
                raise Refused(
                    f"{given} is outside the repository {workspace.root}, once links are followed, "
                    "and is not output that an agent's own tools saved. To allow its folder, add "
                    f"that to `roots` under [reading] in {workspace.folders.settings}."
                )
            root = path.parent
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

    def _is_saved(self, path: Path, place: str) -> bool:
        """Return whether the real path is a file in an agent's place for output.

        Only the place's fixed start may be a link. Anyone can make one in the temporary folder.
        """
        caller, (start, _, rest) = self._workspace.caller, place.partition("/")
        if start == "$TMPDIR":  # Some agents take /tmp whatever the variable says.
            patterns = [f"{each}/{rest}" for each in ("/tmp", caller.env.get("TMPDIR") or "/tmp")]
        else:
            patterns = [caller.place(place)]
        for pattern in filter(None, patterns):
            fixed = pattern.partition("*")[0].rpartition("/")[0]
            folder = Path(os.path.realpath(fixed))
            if path.is_relative_to(folder) and not path.is_dir():
                below = path.relative_to(folder).as_posix()
                if globs.fits(pattern.removeprefix(fixed), below):
                    return True
        return False

    def _secret(self, given: str) -> Refused:
        return Refused(
            f"{given} looks like a key or credentials file. To allow it, add its name to "
            f"`allow_secrets` under [reading] in {self._workspace.folders.settings}."
        )

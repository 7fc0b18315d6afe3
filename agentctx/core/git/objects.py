"""Trees and blobs, through pygit2 or through the `git` command. Both give the same answers."""

import os
from pathlib import Path
from typing import Protocol

from agentctx.core.git import command

Blobs = dict[str, bytes | None]  # By id. One that is over the limit is None.


class Objects(Protocol):
    def files(self, commit: str) -> dict[str, str]:
        """Return the blob id of each regular file. Links and submodules are left out."""

    def blobs(self, ids: list[str], largest: int) -> Blobs:
        """Return the blobs by id, without any that a partial clone lacks."""


class Unsupported(Exception):
    """libgit2 cannot do this in this repository."""


class Library:
    def __init__(self, root: Path) -> None:
        import pygit2

        self._faults = pygit2.GitError, KeyError, ValueError, TypeError, OSError
        try:
            self._repository = pygit2.Repository(root, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
        except self._faults as error:  # Reftable, SHA-256, or trusted only by a pattern.
            raise Unsupported from error

    def files(self, commit: str) -> dict[str, str]:
        from pygit2 import Tree

        found = {}
        try:
            waiting = [("", self._repository[commit].peel(Tree))]
            while waiting:
                folder, tree = waiting.pop()
                for entry in tree:
                    path = folder + os.fsdecode(entry.raw_name or b"")
                    if isinstance(entry, Tree):
                        waiting.append((path + "/", entry))
                    elif entry.filemode >> 12 == 0o10:
                        found[path] = str(entry.id)
        except self._faults as error:
            raise Unsupported from error
        return found

    def blobs(self, ids: list[str], largest: int) -> Blobs:
        odb = self._repository.odb
        try:
            return {
                id: odb.read(id)[1] if odb.read_header(id)[1] <= largest else None for id in ids
            }
        except self._faults as error:
            raise Unsupported from error


class Command:
    def __init__(self, root: Path) -> None:
        self._root = root

    def files(self, commit: str) -> dict[str, str]:
        listed = command.fields(command.run(self._root, "ls-tree", "-rz", "--full-tree", commit))
        rows = (row.split("\t", 1) for row in listed if row.startswith("100"))
        return {path: about[12:] for about, path in rows}

    def blobs(self, ids: list[str], largest: int) -> Blobs:
        sizes = self._sizes(ids)
        found: Blobs = dict.fromkeys(sizes)
        if wanted := [id for id, size in sizes.items() if size <= largest]:
            output, end = self._cat("--batch", wanted), -1
            for id in wanted:
                start = output.index(b"\n", end + 1) + 1
                end = start + sizes[id]
                found[id] = output[start:end]
        return found

    def _sizes(self, ids: list[str]) -> dict[str, int]:
        try:
            rows = map(str.split, self._cat("--batch-check", ids).decode().splitlines())
        except command.GitError:  # Some versions give up at the first that they may not fetch.
            listing = "--batch-check", "--batch-all-objects", "--unordered"
            output = command.run(self._root, "cat-file", *listing)
            rows = map(str.split, output.decode().splitlines())
        wanted = set(ids)
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob" and row[0] in wanted}

    def _cat(self, mode: str, ids: list[str]) -> bytes:
        asked = "".join(f"{id}\n" for id in ids).encode()
        return command.run(self._root, "cat-file", mode, "--buffer", stdin=asked)

"""A commit's structure: which files it has, and what its manifests say. The map stands for that."""

import hashlib
import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from agentctx.contextlayer import manifests, worktree
from agentctx.contextlayer.manifests import Manifest
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.memo import Memo
from agentctx.core.text_files import text_of

_stamps: Memo["Stamp"] = Memo(64)


class Stamp(NamedTuple):
    """Hashes of a commit's paths and manifests.

    `files` is the exclusive or of the paths' hashes, so an ancestor's follows from a diff.
    """

    files: int
    manifests: int

    def __str__(self) -> str:
        return f"structure {self.files:016x}-{self.manifests:08x}"

    @staticmethod
    def found_in(text: str) -> "Stamp | None":
        """Return the text's stamp. In a merge conflict there are two, and neither counts."""
        found = re.findall(r"structure ([0-9a-f]{16})-([0-9a-f]{8})", text)
        return Stamp(*(int(part, 16) for part in found[0])) if len(found) == 1 else None


@dataclass(frozen=True)
class Structure:
    tree: dict[str, str]  # The blob of every file in the commit.
    paths: list[str]  # Those that are part of the project.
    manifests: dict[str, Manifest]
    stamp: Stamp
    texts: Callable[[Collection[str]], dict[str, str]]  # Reads files of the commit.


def hashed(path: str) -> int:
    return int.from_bytes(hashlib.blake2b(os.fsencode(path), digest_size=8).digest())


def structure_at(
    workspace: Workspace, commit: str, staged: dict[str, str] | None = None
) -> Structure:
    repository = workspace.require_repository()
    tree = staged or repository.files(commit)
    paths = sorted(filter(workspace.includes, tree))

    def texts(wanted: Collection[str]) -> dict[str, str]:
        found = worktree.contents(workspace.root, repository, {path: tree[path] for path in wanted})
        return {path: text_of(found.get(path) or b"") for path in wanted}

    written = texts(manifests.manifest_paths(paths))
    read = {path: manifests.read(path, text, tree) for path, text in written.items()}
    files = 0
    for path in paths:
        files ^= hashed(path)
    stamp = Stamp(files, hashed(ascii(read)) >> 32)
    if not staged:
        _stamps.get(workspace.root, lambda: stamp, _version(workspace, commit))
    return Structure(tree, paths, read, stamp, texts)


def stamp_of(workspace: Workspace, commit: str) -> Stamp:
    return _stamps.get(
        workspace.root, lambda: structure_at(workspace, commit).stamp, _version(workspace, commit)
    )


def _version(workspace: Workspace, commit: str) -> object:
    return commit, workspace.settings.sync.exclude, workspace.targets

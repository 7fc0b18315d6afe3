"""One state of a repository's files, such as HEAD or the working tree, as the index knows it."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from agentctx.contextlayer import index, indexing, worktree
from agentctx.contextlayer.analysis import GENERATED, MINIFIED
from agentctx.contextlayer.imports import Resolver
from agentctx.contextlayer.index import Index
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import AgentctxError
from agentctx.core.memo import Memo
from agentctx.core.version import VERSION
from agentctx.reading import kinds, words
from agentctx.reading.relevance import K1, B

T = TypeVar("T")

FORMAT = 6  # Raise this whenever the same blob would be indexed differently.

_catalogs: Memo["Catalog"] = Memo(4)
_layouts: Memo["Layout"] = Memo(4)
_permitted: Memo[dict[str, str]] = Memo(4)


class Entry(NamedTuple):
    id: int  # Copies of a file share it.
    blob: str
    length: int
    size: int
    flaw: str


class Layout:
    """Lookups that depend on the paths alone, and so stay valid when files are edited."""

    def __init__(self, paths: list[str]) -> None:
        self.formats = {path: kinds.format_of(path) for path in paths}

    @cached_property
    def roles(self) -> dict[str, kinds.Role]:
        roles = {path: kinds.role_of(path, format) for path, format in self.formats.items()}
        return roles | dict.fromkeys(self.built, "foreign")

    @cached_property
    def built(self) -> set[str]:
        return {path for path in self.formats if kinds.is_build_output(path, self.formats)}

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.formats)

    @cached_property
    def by_end(self) -> dict[str, list[str]]:
        """Return the files by their names, and by their folders' names with their own."""
        found = defaultdict(list)
        for path in self.formats:
            for end in {"/".join(path.rsplit("/", 2)[-parts:]) for parts in (1, 2)}:
                found[end].append(path)
        return dict(found)

    @cached_property
    def compounds(self) -> dict[str, list[str]]:
        """Return the files whose names may be words run together, such as docfields.py."""
        found = defaultdict(list)
        for path in self.formats:
            stem = path.rpartition("/")[2].partition(".")[0]
            if len(stem) > 7 and stem.isalpha() and stem.islower():
                found[stem].append(path)
        return dict(found)

    @cached_property
    def terms(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Return the files that have each term in their folders' names, and in their own."""
        inherited, own, folders = defaultdict(list), defaultdict(list), {}
        for path in self.formats:
            folder, _, name = path.rpartition("/")
            if folder not in folders:
                folders[folder] = set(words.terms(folder))
            for term in folders[folder]:
                inherited[term].append(path)
            for term in set(words.terms(name.rpartition(".")[0] or name)):
                own[term].append(path)
        return dict(inherited), dict(own)


class Catalog:
    def __init__(self, root: Path, blobs: dict[str, str], layout: Layout, source: Index) -> None:
        self.root, self.layout = root, layout
        keys = {path: indexing.key_of(blob, layout.formats[path]) for path, blob in blobs.items()}
        known = source.documents(keys.values())
        if missing := {key: path for path, key in keys.items() if key not in known}:
            indexing.add(source, root, missing, keys.values())
            known |= source.documents(missing)
        self.entries = {
            path: Entry(found.id, blobs[path], *found[1:])
            for path, key in keys.items()
            if (found := known.get(key))
        }
        self.absent = [path for path in keys if path not in self.entries]

    @cached_property
    def roles(self) -> dict[str, kinds.Role]:
        generated = (path for path, entry in self.entries.items() if entry.flaw == GENERATED)
        return self.layout.roles | dict.fromkeys(generated, "foreign")

    @cached_property
    def built(self) -> set[str]:
        """Return the build output, unless it is all the code, as in an unpacked package."""
        minified = {path for path, entry in self.entries.items() if entry.flaw == MINIFIED}
        return minified | self.layout.built if "source" in self.roles.values() else set()

    @cached_property
    def paths(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for path, entry in self.entries.items():
            found[entry.id].append(path)
        return dict(found)

    @cached_property
    def damping(self) -> dict[int, float]:
        """Return BM25's allowance for each document's length."""
        lengths = {entry.id: entry.length for entry in self.entries.values()}
        average = sum(lengths.values()) / max(1, sum(map(bool, lengths.values()))) or 1
        return {id: K1 * (1 - B + B * length / average) for id, length in lengths.items()}

    def files_with(self, terms: Iterable[str], source: Index) -> dict[str, list[str]]:
        """Return the files that have each term, in the order of the terms' spelling."""
        return {
            term: [path for id in pairs[::2] for path in self.paths.get(id, ())]
            for term, pairs in sorted(source.postings(terms).items())
        }

    def flaws(self) -> dict[str, int]:
        flaws = Counter(entry.flaw for entry in self.entries.values() if entry.flaw)
        return dict(flaws + Counter({"not in this clone": len(self.absent)}))

    def imported_by(self, paths: list[str], source: Index) -> dict[str, set[str]]:
        """Return, for each path, the files that it imports."""
        facts = source.facts(self.entries[path].id for path in paths)
        resolve, formats = self.layout.resolver.targets, self.layout.formats
        return {
            path: {
                target
                for module, members in facts[self.entries[path].id].imports
                for target in resolve(path, formats[path], module, members)
                if target != path and target in self.entries
            }
            for path in paths
        }


def consult(
    workspace: Workspace,
    question: Callable[[Catalog, Index], T],
    tree: dict[str, str] | None = None,
) -> T:
    """Call `question` on the working tree's catalog, or `tree`'s. Rebuild a damaged index."""
    path = workspace.folders.cache / "index" / f"{workspace.key}-{VERSION}-{FORMAT}.db"
    blobs = _readable(workspace) if tree is None else tree
    for last in (False, False, True):
        try:
            with index.opened(path) as source:
                identity = source.identity()
                try:
                    answer = question(_catalog(workspace, blobs, source, tree is None), source)
                except KeyError:
                    if last or source.identity() == identity:
                        raise
                    continue
                if last or source.identity() == identity:  # Else it was tidied meanwhile.
                    return answer
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            if last:
                raise AgentctxError(
                    f"Cannot use the index {path}: {error}. Check the folder's permissions and "
                    "the free space."
                ) from error
            for ending in ("", "-wal", "-shm"):
                Path(f"{path}{ending}").unlink(missing_ok=True)
    raise AssertionError


def _readable(workspace: Workspace) -> dict[str, str]:
    """Return the working tree's blobs, without those that the asking agent must not read."""
    blobs, denials = worktree.files(workspace), workspace.denials
    if not denials.rules:
        return blobs
    return _permitted.get(
        (workspace.root, denials.rules),
        lambda: {path: blob for path, blob in blobs.items() if not denials.covers(path)},
        blobs,
    )


def _catalog(workspace: Workspace, blobs: dict[str, str], source: Index, keep: bool) -> Catalog:
    root = workspace.root
    key = root, workspace.denials.rules
    if not keep:
        return Catalog(root, blobs, Layout(sorted(blobs)), source)

    def make() -> Catalog:
        paths = sorted(blobs)
        return Catalog(root, blobs, _layouts.get(key, lambda: Layout(paths), paths), source)

    return _catalogs.get(key, make, (source.identity(), blobs))

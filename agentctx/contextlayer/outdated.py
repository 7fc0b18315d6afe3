"""Decisions and gotchas that name a file or a symbol which is gone, or never was there."""

import os
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from agentctx.api.context import OutdatedNote
from agentctx.contextlayer import notes
from agentctx.contextlayer.entries import Note
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.confinement import Refused, confined
from agentctx.core.git import removals
from agentctx.core.git.removals import Removal
from agentctx.core.memo import Memo
from agentctx.core.text import shown
from agentctx.reading import kinds

MOST_RENAMES = 5  # Renames that are followed.

_NAME = re.compile(r"[\w.@-]+(?:/[\w.@-]+)*/?")
_SYMBOL = re.compile(r"[A-Za-z_]\w+(?:\.[A-Za-z_]\w*)*", re.A)
# What no word of a sentence looks like.
_LOOKS_LIKE_CODE = re.compile(r"\w[/_]|\w\.\w|[a-z][A-Z]")

_NEVER = Removal("", 0, "")

_gone: Memo[dict[str, Removal]] = Memo(64)


def entries(workspace: Workspace, head: str) -> list[OutdatedNote]:
    """Return the outdated entries. In their text, a name that git never had is fine."""
    named = [
        (kind.file, note, name, stated)
        for kind in notes.KINDS
        for note in notes.read(workspace, kind)
        for name, stated in _names(note).items()
        if note.status == "accepted"
    ]
    if not (names := {name for _, _, name, _ in named}) or not head:
        return []
    # A file that git no longer tracks may still be there.
    names = {name for name in names if not _is_there(workspace, name.lstrip("/"))}
    version = head, names, workspace.settings.sync.exclude
    gone = _gone.get(workspace.root, lambda: _removed(workspace, head, names), version)
    unknown = unknown_paths(workspace, [note for _, note, name, _ in named if name in names])
    gone = dict.fromkeys(unknown, _NEVER) | gone
    return [
        {
            "file": file,
            "id": note.id,
            "title": note.title,
            "name": name,
            "commit": was.commit[:12],
            "renamed_to": shown(was.successor) or None,
        }
        for file, note, name, stated in named
        if (was := gone.get(name))
        and (stated or (was.commit and _predates(workspace, file, note, was)))
    ]


def unknown_paths(workspace: Workspace, written: list[Note]) -> dict[str, str]:
    """Return the missing paths that the entries are about, each with the one that may be meant."""
    stated = {name for note in written for name, is_stated in _names(note).items() if is_stated}
    wanted = [name for name in sorted(stated) if _is_missing_path(workspace, name)]
    if not wanted or not (repository := workspace.repository):
        return {}
    files = repository.git("ls-files", "-z", "-co", "--exclude-standard").split("\0")
    listing = "".join(f"/{path}/\n" for path in files)
    ignored = "--no-literal-pathspecs", "check-ignore"
    return {
        name: _likely(name, files)
        for name in wanted
        if _between_slashes(name) not in listing
        # A file that a build makes is missing from a fresh clone.
        and not repository.git(*ignored, f"./{name.lstrip('/')}", check=False)
    }


def _is_missing_path(workspace: Workspace, name: str) -> bool:
    """Return whether the name is a path and is not at the top. "CI/CD" or "net/http" is no path."""
    first, slash, _ = (path := name.lstrip("/")).partition("/")
    if not _NAME.fullmatch(path) or _is_there(workspace, path):
        return False
    has_ending = "." in path.rpartition("/")[2] and kinds.format_of(path)
    return bool(has_ending or path.endswith("/") or (slash and _is_there(workspace, first)))


def _likely(name: str, files: list[str]) -> str:
    """Return the file that a path with a slip in it may mean, or an empty string."""
    folder, _, last = name.rpartition("/")
    moved = [path for path in files if path.rpartition("/")[2] == last]
    beside = {path.rpartition("/")[2]: path for path in files if path.rpartition("/")[0] == folder}
    return "".join([*moved, *map(beside.__getitem__, get_close_matches(last, beside, 1, 0.8))][:1])


def _is_there(workspace: Workspace, name: str) -> bool:
    """Return whether the file exists. A note cannot probe outside the repository this way."""
    try:
        return os.path.lexists(confined(workspace.root, Path(name).parent) / Path(name).name)
    except Refused:
        return False


def _names(note: Note) -> dict[str, bool]:
    """Return the note's names: True for one that it is about, False for one that it mentions."""
    text = " ".join([note.title, *(text for _, text in note.remarks)])
    quoted = {each.removesuffix("()") for each in re.findall(r"`([^`\s]+)`", text)}
    words = (word.rstrip(".") for word in _NAME.findall(text))
    found = {word: False for word in words if word in quoted or _LOOKS_LIKE_CODE.search(word)}
    for place in note.places:
        parts = (part.removesuffix("()") for part in re.split(r"[:#]+", place))
        found |= {part: True for part in parts if part and not re.search(r"[*?]", part)}
    return found


def _predates(workspace: Workspace, file: str, note: Note, removal: Removal) -> bool:
    """Return whether the entry predates the removal. A later one may well describe it."""
    repository, name = workspace.require_repository(), workspace.own(file)
    lines = f"-L{note.start},{max(note.start, note.end - 1)}"
    blame = repository.git("blame", "--porcelain", lines, "--", name, check=False)
    commits = set(re.findall(r"^([0-9a-f]{40,64}) \d+ \d+", blame, re.M))
    if not commits or not all(commit.strip("0") for commit in commits):  # Not committed yet.
        return int(workspace.path(name).stat().st_mtime) <= removal.at
    return not repository.git("rev-list", "-1", *commits, f"^{removal.commit}^", check=False)


def _removed(workspace: Workspace, head: str, names: set[str]) -> dict[str, Removal]:
    repository = workspace.require_repository()
    files = set(repository.files(head))
    listing = "".join(f"/{path}/\n" for path in files)
    if not (absent := {name for name in names if _between_slashes(name) not in listing}):
        return {}
    span = removals.recent(repository, head)
    found = dict(_paths(workspace, span, absent, files))
    symbols = {name for name in absent - found.keys() if _SYMBOL.fullmatch(name)}
    return found | dict(_symbols(workspace, head, span, symbols))


def _between_slashes(name: str) -> str:
    """Return the name between slashes, to match it in a path at any depth."""
    return f"/{name.removeprefix('./').strip('/')}/"


def _paths(
    workspace: Workspace, span: str, names: set[str], files: set[str]
) -> Iterator[tuple[str, Removal]]:
    repository = workspace.require_repository()
    deleted = [(c, each.path) for c in removals.deletions(repository, span) for each in c.changes]
    last = {path: commit for commit, path in reversed(deleted)}
    renames = cache(lambda commit: removals.renames(repository, commit))
    for name in names:
        wanted = _between_slashes(name)
        for commit, old in (pair for pair in deleted if wanted in f"/{pair[1]}/"):
            new = old
            for _ in range(MOST_RENAMES):
                if new in last and new not in files:
                    new = renames(last[new].id).get(new, "")
            # Of a folder, the new name is what precedes the same path within it.
            below = f"/{old}/".partition(wanted)[2].rstrip("/")
            known = new in files and (not below or new.endswith(f"/{below}"))
            yield name, Removal(commit.id, commit.at, new.removesuffix(below) if known else "")
            break


def _symbols(
    workspace: Workspace, head: str, span: str, names: set[str]
) -> Iterator[tuple[str, Removal]]:
    """Yield each removed symbol. It is gone once no source file has it, whatever the docs say."""

    @cache
    def is_source(path: str) -> bool:
        return workspace.includes(path) and kinds.is_code(kinds.format_of(path))

    repository = workspace.require_repository()
    # In "units.py" or "notes.txt", neither part is a symbol.
    parts = {n: n.split(".") for n in names if "." not in n or not kinds.format_of(n)}
    words = {part for each in parts.values() for part in each}
    if words and (words := words - removals.occurring(repository, head, words, is_source)):
        gone = removals.of_words(repository, span, words, is_source)
        successors = {each.successor for each in gone.values()} - {""}
        successors = successors and removals.occurring(repository, head, successors, is_source)
        for name, each in parts.items():
            if lost := [gone[part] for part in each if part in gone]:
                new = ".".join(gone[part].successor if part in gone else part for part in each)
                known = all(removal.successor in successors for removal in lost)
                yield name, lost[-1]._replace(successor=new if known else "")

"""Who made which commits when, and what they changed. Of a message, only the subject is kept."""

import os
import re
from collections.abc import Collection, Iterable
from zlib import crc32

from msgspec import Struct

from agentctx.core.git import command
from agentctx.core.git.repository import Repository
from agentctx.core.projects import storable

# Settings of the user's that would change what is printed, or run a program.
_PLAIN = (
    "--no-renames --no-abbrev --no-color --no-show-signature --no-notes --encoding=UTF-8"
    " --no-ext-diff --no-textconv --root --ignore-missing"
).split()
_SMALL_FILES = "-c", "core.bigFileThreshold=1m"  # A larger file is not compared line by line.
_BATCH = 100  # Patches that are held in memory at once.
_HEADER = "--format=%H%x1f%P%x1f%ae%x1f%an%x1f%at%x1f%ct%x1f%s"
_LISTED = "--no-walk=unsorted", "--stdin"
_MADE_HERE = re.compile(
    r"commit|revert|cherry-pick|am:|.*\((pick|reword|edit|squash|fixup|continue)\)"
)
_CHANGED = re.compile(rb"^[+-][^\w\x80-\xff\n]*[\w\x80-\xff].*", re.M)  # Any change has a lone "}".
REFS = "--branches", "--remotes", "--tags", "--glob=refs/pull", "--glob=refs/merge-requests"


class Commit(Struct, array_like=True):
    id: str
    parents: list[str]
    email: str  # These two are the author's.
    name: str
    authored: int  # In milliseconds. An amend and a rebase keep this time,
    committed: int  # and set this one anew.
    subject: str
    files: dict[str, str] = {}  # For each path, "BEFORE AFTER" as short blob ids.
    sample: list[int] = []  # Of its changed lines, where it was kept for a commit that may vanish.


def commits(repository: Repository, *selection: str) -> dict[str, Commit]:
    """Return the commits by id, newest first, without their files."""
    return _parsed(_log(repository, "-z", _HEADER, *selection, "--"))


def named(repository: Repository, ids: Collection[str]) -> dict[str, Commit]:
    """Return the commits that these ids, whole or short, stand for. Unknown ids are passed over."""
    return _parsed(_log(repository, "-z", _HEADER, *_LISTED, ids=ids)) if ids else {}


def heads(repository: Repository) -> dict[str, str]:
    """Return git's name for the HEAD of each worktree, with the worktree's folder."""
    linked = {f"worktrees/{Repository(e).private.name}/HEAD": e for e in repository.worktrees()}
    every = {"main-worktree/HEAD": repository.common.parent, **linked}
    return {name: os.path.realpath(folder) for name, folder in every.items()}


def made_here(repository: Repository, *selection: str) -> dict[str, str]:
    """Return the commits that the reflogs show being made here, each with its worktree if known."""
    found: dict[str, str] = {}
    folders = heads(repository)
    output = _log(repository, "-g", "--format=%H %gD %gs", *selection, "--branches", *folders, "--")
    for id, name, action in re.findall(r"^(\w+) (\S+)@\{.*?\} (.*)", os.fsdecode(output), re.M):
        if _MADE_HERE.match(action):
            found[id] = found.get(id) or folders.get(name, "")
    return found


def add_files(repository: Repository, found: Iterable[Commit]) -> None:
    """Fill in the files of each commit. Only trees are compared, which a blobless clone has too."""
    lacking = {each.id: each for each in found if not each.files and len(each.parents) < 2}
    if not lacking:
        return
    parts = iter(_log(repository, "-z", "--format=%H", "--raw", *_LISTED, ids=lacking).split(b"\0"))
    files: dict[str, str] = {}
    for part in parts:
        if (text := part.decode().strip()).startswith(":"):
            before, after = text.split()[2:4]
            files[storable(os.fsdecode(next(parts, b"")))] = f"{before[:12]} {after[:12]}"
        elif text in lacking:
            files = lacking[text].files


def changed_lines(repository: Repository, ids: Collection[str]) -> dict[str, set[int]]:
    """Return, for each commit, a checksum of every line that it added to a file or took out."""
    found: dict[str, set[int]] = {}
    shown = "--format=%x00%H", "-p", "-U0", "--src-prefix=a/", "--dst-prefix=b/"
    listed = sorted(ids)
    batches = (listed[start : start + _BATCH] for start in range(0, len(listed), _BATCH))
    outputs = (_log(repository, *shown, *_LISTED, ids=batch) for batch in batches)
    for entry in (entry for output in outputs for entry in output.split(b"\n\0")):
        id, _, patch = entry.lstrip(b"\0").partition(b"\n")
        lines = found[id.decode(errors="replace")] = set()
        for section in patch.split(b"\ndiff --git ")[1:]:
            head, _, hunks = section.partition(b"\n@@")
            file = crc32(head.partition(b"\n")[0])
            changed = _CHANGED.findall(hunks)
            # A binary or an empty file has no lines. Its heading holds the ids of its blobs.
            lines.update(crc32(line.rstrip(), file) for line in changed or [head])
    return found


def messages(repository: Repository, pattern: str, *selection: str) -> dict[str, list[str]]:
    """Return what the pattern's group matches in the lines of each commit's message."""
    output = _log(repository, "-z", "--format=%H %B", "-E", f"--grep={pattern}", *selection, "--")
    entries = (each.partition(" ") for each in output.decode(errors="replace").split("\0") if each)
    return {id: re.findall(pattern, text, re.M) for id, _, text in entries}


def titles(repository: Repository, merges: Collection[str]) -> dict[str, str]:
    """Return the first line below each merge's subject, where a forge puts the request's title."""
    output = _log(repository, "-z", "--format=%H %b", *_LISTED, ids=merges) if merges else b""
    return dict(re.findall(r"(?:^|\0)(\w+) ([^\n\0]*)", output.decode(errors="replace")))


def _log(repository: Repository, *args: str, ids: Iterable[str] = ()) -> bytes:
    listed = "".join(f"{id}\n" for id in ids).encode()
    return command.run(
        repository.root, *_SMALL_FILES, "log", *_PLAIN, *args, stdin=listed, check=False
    )


def _parsed(output: bytes) -> dict[str, Commit]:
    found = {}
    for entry in output.decode(errors="replace").split("\0"):
        if len(fields := entry.split("\x1f", 6)) == 7:
            id, parents, email, name, *times, subject = fields
            authored, committed = (int(each) * 1000 if each.isdecimal() else 0 for each in times)
            found[id] = Commit(
                id, parents.split(), email.lower(), name, authored, committed, subject
            )
    return found

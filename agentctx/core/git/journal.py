"""A clone's record of the commits made in it, which the hooks keep.

git deletes a commit some weeks after an amend, a rebase or a squash has replaced it. The record has
what is needed to find its successor even then: times, paths and checksums, and no line of a file.
"""

import heapq
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from agentctx.core.git import log
from agentctx.core.git.log import Commit
from agentctx.core.git.repository import Repository
from agentctx.core.masking import masked

NAME = "commits.jsonl"
LOOK_BACK = 200  # Entries of the reflogs. Hooks that ran at once, or not at all, lose nothing.
SAMPLE = 32  # Lines of a commit.


def path(common: Path) -> Path:
    return common / "agentctx" / NAME


def read(repository: Repository) -> dict[str, Commit]:
    found = {}
    with suppress(OSError):
        for line in path(repository.common).read_bytes().split(b"\n"):
            with suppress(ValueError, msgspec.DecodeError):  # A line that a crash cut short.
                commit = msgspec.json.decode(line, type=Commit)
                found[commit.id] = commit
    return found


def update(repository: Repository) -> None:
    """Add the latest commits that were made here."""
    ids = log.made_here(repository, f"--max-count={LOOK_BACK}").keys() - read(repository).keys()
    if not (new := log.named(repository, ids)):
        return
    log.add_files(repository, new.values())
    lines = log.changed_lines(repository, new)
    for commit in new.values():
        commit.subject, commit.sample = masked(commit.subject), sample(lines.get(commit.id, ()))
    text = b"".join(b"\n" + msgspec.json.encode(commit) for commit in new.values())
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    # Without its folder, the hooks have been removed meanwhile.
    with suppress(OSError), open(os.open(path(repository.common), flags, 0o600), "wb", 0) as file:
        file.write(text)


def sample(lines: Iterable[int]) -> list[int]:
    return heapq.nsmallest(SAMPLE, lines)

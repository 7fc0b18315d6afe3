"""The commits that took a path or a name away, and what they put in its place."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agentctx.core.git import command, history
from agentctx.core.git.repository import Repository

DEPTH = 500  # Commits that are searched, along first parents.
FEW = 50  # Words. git grep takes a pass for each, so for more the files are read here, once.

_LINE = "--first-parent", "--diff-merges=first-parent"
_PATCH = "-p -U0 -M --no-color --no-ext-diff --no-textconv --no-prefix --no-show-signature"
_TOKEN = re.compile(r"\w+|\S")


class Removal(NamedTuple):
    commit: str
    at: int  # Seconds since the epoch.
    successor: str  # Empty if git knows of none.


def recent(repository: Repository, head: str) -> str:
    """Return the range of recent commits. A limit on matches would not limit the search."""
    base = repository.git("rev-parse", "--quiet", "--verify", f"{head}~{DEPTH}", check=False)
    return f"{base}..{head}" if base else head


def deletions(repository: Repository, span: str) -> list[history.Commit]:
    """Return the commits that deleted or renamed a file, newest first."""
    return history.commits(repository, *_LINE, "--diff-filter=D", span, "--")


def renames(repository: Repository, commit: str) -> dict[str, str]:
    asked = "diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", f"{commit}^", commit
    parts = command.fields(command.run(repository.root, *asked, check=False))
    return dict(zip(parts[1::3], parts[2::3], strict=False))


def occurring(
    repository: Repository, head: str, words: set[str], counts: Callable[[str], bool]
) -> set[str]:
    """Return the words that stand in any file for which `counts` is true."""
    if len(words) > FEW:
        return words & _words_in(repository, head, counts)
    asked = "-c", "grep.lineNumber=false", "-c", "grep.column=false", "grep", "--no-color"
    output = command.run(
        repository.root,
        *(*asked, "-IFwoz", "-f", "-", head, "--"),
        stdin="\n".join(words).encode(),
        check=False,
    )
    rows = (os.fsdecode(row).partition("\0") for row in set(output.split(b"\n")))
    return {word for place, _, word in rows if word and counts(place.partition(":")[2])}


def _words_in(repository: Repository, head: str, counts: Callable[[str], bool]) -> set[str]:
    ids = [id for path, id in repository.files(head).items() if counts(path)]
    found: set[bytes] = set()
    for start in range(0, len(ids), 500):
        for blob in repository.blobs(ids[start : start + 500], 20_000_000).values():
            found.update(re.findall(rb"[\w\x80-\xff]+", blob or b""))
    return set(map(os.fsdecode, found))


def of_words(
    repository: Repository, span: str, words: set[str], counts: Callable[[str], bool]
) -> dict[str, Removal]:
    """Return the last commit that took each word from a file for which `counts` is true."""
    found: dict[str, Removal] = {}
    for commit, at, path, old, new in _hunks(repository, span, "|".join(sorted(words))):
        for line in old if counts(path) else ():
            for word in words.intersection(tokens := _TOKEN.findall(line)):
                known = found.setdefault(word, Removal(commit, at, ""))
                if known.commit == commit and not known.successor:
                    found[word] = known._replace(successor=_replacement(word, tokens, new))
    return found


def _replacement(word: str, old: list[str], lines: list[str]) -> str:
    """Return what stands for the word in a line that is otherwise the same."""
    for new in map(_TOKEN.findall, lines[:200]):
        if len(new) == len(old) > 2:
            changes = {(a, b) for a, b in zip(old, new, strict=True) if a != b}
            if len(changes) == 1 and (change := changes.pop())[0] == word:
                return str(change[1]) if change[1].isidentifier() else ""
    return ""


def _hunks(
    repository: Repository, span: str, pattern: str
) -> Iterator[tuple[str, int, str, list[str], list[str]]]:
    asked = "log", *_LINE, *_PATCH.split(), "--format=%x00%H %ct", f"-G{pattern}", span, "--"
    output = command.run(repository.root, "-c", "core.quotePath=false", *asked, check=False)
    for entry in os.fsdecode(b"\n" + output).split("\n\0")[1:]:
        heading, *files = entry.split("\ndiff --git ")
        commit, at = heading.split()[:2]
        for file in files:
            header, *hunks = file.split("\n@@ ")
            path = header.partition("\n--- ")[2].partition("\n")[0].rstrip("\t")
            for lines in (hunk.split("\n")[1:] for hunk in hunks):
                old, new = ([line[1:] for line in lines if line[:1] == sign] for sign in "-+")
                yield commit, int(at), path, old, new

"""What tells a repository apart from others wherever it lies: its remote and its commits."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agentctx.core.projects import storable

_IN_A_HOME = re.compile(r"~/|(home|Users)/[^/]+/.|root/[^/]+/.")
_URL = re.compile(r"([\w.-]{2,}|\[[\w:]+\])(?::\d*(?=/)|:|(?=/))/*([\w~%+./-]*)")
_REMOTE = re.compile(r'^\s*\[remote "(.+)"\][^\[]*?^\s*url\s*=\s*"?(.+?)"?\s*$', re.M | re.I)
_COMMIT = re.compile(r"[0-9a-f]{40,64}")


class Identity(NamedTuple):
    remotes: tuple[str, ...]  # By name, that of `origin` first.
    head: str

    @property
    def remote(self) -> str:
        return self.remotes[0] if self.remotes else ""


UNKNOWN = Identity((), "")


def read(folder: str) -> Identity:
    """Read the identity from git's own files: starting git for every project would be slow."""
    git_dir = _git_dir(folder)
    if not (head := _text(f"{git_dir}/HEAD").strip()):
        return UNKNOWN
    if head.startswith("ref: refs/"):
        ref = head.removeprefix("ref: ")
        lines = _text(f"{git_dir}/packed-refs").splitlines()
        packed = (line for line in lines if line.endswith(f" {ref}"))
        head = _text(f"{git_dir}/{ref}") or next(packed, "")
    urls = sorted(_REMOTE.findall(_text(f"{git_dir}/config")), key=lambda r: r[0] != "origin")
    commit = _COMMIT.match(head)
    return Identity(tuple(remote_name(url) for _, url in urls), commit[0] if commit else "")


def cloned_at(folder: str) -> int:
    """Return when the folder's repository was cloned or initialised, or 0 if that is unknown."""
    git_dir = _git_dir(folder)
    with suppress(OSError, ValueError):
        if os.path.isfile(f"{git_dir}/HEAD"):
            # git writes this file once, and moving a folder keeps its time.
            return os.stat(f"{git_dir}/description").st_mtime_ns // 1_000_000
    return 0


def commits_among(folder: str, commits: set[str]) -> set[str]:
    """Return the commits of this set that the repository has."""
    from agentctx.core.git import command

    names = "\n".join(commits).encode()
    try:
        answer = command.run(Path(folder), "cat-file", "--batch-check", stdin=names)
    except command.GitError:
        return set()
    return set(re.findall(r"^(\w+) commit ", answer.decode(), re.M))


def remote_name(url: str) -> str:
    """Return one name for the https, ssh and scp spellings, without login, port or query."""
    scheme, marked, rest = url.partition("://")
    rest = rest if marked else url
    if scheme == "file" or not (marked or ":" in url.partition("/")[0]):
        name = last_part(rest.rstrip("/").removesuffix("/.git"))  # A local path.
    else:
        # A password may hold any character, and a query may hold an "@".
        rest = re.sub(r"(/[^/?#]*)[?#][^/]*$", r"\1", rest).rpartition("@")[2]
        found = _URL.fullmatch(rest.partition("?")[0])
        name = f"{found[1]}/{found[2]}" if found else ""
        if found and not scheme.startswith("http") and _IN_A_HOME.match(found[2]):
            name = last_part(found[2].removesuffix("/.git"))  # A clone of one's other machine.
    return storable(name.rstrip("/").removesuffix(".git").lower().replace("\0", ""))


def last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def _git_dir(folder: str) -> str:
    """Return the folder's own `.git` folder, or else the folder, which may be a bare repository."""
    if os.path.islink(f"{folder}/.git"):  # One from an archive may lead to any other checkout.
        from agentctx.core.git import ownership

        if ownership.repository_at(Path(folder)) is None:
            return folder
    return f"{folder}/.git" if os.path.isdir(f"{folder}/.git") else folder


def _text(path: str) -> str:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):  # Opening a pipe would wait for ever.
            return Path(path).read_text(errors="replace")
    return ""

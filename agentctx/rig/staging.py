"""Makes each task's files once, and a fresh copy of them for every trial."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from agentctx.core import processes
from agentctx.core.confinement import confined
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import make_private
from agentctx.rig import packages
from agentctx.rig.corpus import Edit, Task
from agentctx.rig.trees import copy, files, remove

_NEUTRAL = "user.name=rig user.email=rig@example.invalid commit.gpgSign=false gc.auto=0".split()


class Stage:
    def __init__(
        self, folder: Path, scratch: Path, cache: Path, offline: bool, hidden: Sequence[Path] = ()
    ) -> None:
        """`folder` is the corpus's, the caller empties `scratch`, and no task gets `hidden`."""
        self._hidden = [path.resolve() for path in hidden]
        self._folder, self.scratch, self._cache, self._offline = folder, scratch, cache, offline
        self._made: dict[str, Path] = {}

    def pristine(self, task: Task, solved: bool = False) -> Path:
        """Return the task's untouched files, with no history in which to look the answer up."""
        ref, edits = (task.solution or task.ref, []) if solved else (task.ref, task.edits)
        key = _hash(repr([task.repo, ref, task.package, task.fixture, edits]).encode())
        if key not in self._made:
            made = self.scratch / f"pristine-{key}"
            remove(made)
            if task.repo:
                self._export(task.repo, ref or "HEAD", made)
            elif release := self.release(task):
                copy(release, made)
            elif task.fixture:
                copy(fixture := self._located(task.fixture, "fixture"), made)
                self._hide(fixture, made)
            else:
                made.mkdir()
            _refuse_outward_links(made)
            for edit in edits:
                _plant(edit, confined(made, edit.path))
            self._made[key] = made
        return self._made[key]

    def release(self, task: Task) -> Path | None:
        """Return the source of the task's package, which is downloaded on first use."""
        if (package := task.package) is None:
            return None
        folder = self._cache / "packages"
        return packages.fetch(package.name, package.version, package.sha256, folder, self._offline)

    def clear(self) -> None:
        while self._made:
            remove(self._made.popitem()[1])

    def overlay(self, task: Task) -> Path | None:
        return self._located(task.overlay, "overlay") if task.overlay else None

    def fingerprint(self, task: Task) -> str:
        """Return a hash of the task's files, so that two versions are never mixed in a run."""
        folders = filter(None, [self.pristine(task), self.overlay(task)])
        listed = [(n, _hash(p.read_bytes())) for f in folders for n, p in files(f) if p.is_file()]
        return _hash(repr(listed).encode())

    def workspace(self, task: Task, folder: Path, solved: bool = False) -> None:
        """Copy the task's files to the folder, as a repository of one commit: agents expect one."""
        copy(self.pristine(task, solved), folder)
        git(folder, "init", "--quiet", "--template=")
        git(folder, "add", "--all")
        git(folder, "commit", "--quiet", "--allow-empty", "--message=Begin")

    def _located(self, name: str, what: str) -> Path:
        if not (path := self._folder / os.path.expanduser(name)).is_dir():
            raise AgentctxError(f"its {what} {path} is not a folder")
        return path

    def _export(self, repo: str, ref: str, made: Path) -> None:
        source = self._folder / os.path.expanduser(repo.removeprefix("file://"))
        if not source.is_dir():
            source = self._mirror(repo)
        commit = git(source, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        clone = "clone", "--quiet", "--shared", "--no-checkout"
        git(self.scratch, *clone, "--", str(source), str(made))
        git(made, "checkout", "--quiet", "--detach", commit)
        remove(made / ".git")
        self._hide(source, made)

    def _hide(self, source: Path, made: Path) -> None:
        for path in self._hidden:
            if (root := source.resolve()) in path.parents:
                copied = made / path.relative_to(root)
                if copied.parent.resolve() == copied.parent and copied.parent.is_dir():
                    remove(copied)

    def _mirror(self, url: str) -> Path:
        mirror = self._cache / "repositories" / _hash(url.encode())
        if not mirror.is_dir():
            if ":" not in url:
                raise AgentctxError(f"its repo {url} is neither a folder nor a URL")
            if self._offline:
                raise AgentctxError("its repo would be downloaded, which AGENTCTX_OFFLINE forbids")
            make_private(mirror.parent)
            remove(partial := mirror.with_suffix(".part"))
            git(mirror.parent, "clone", "--quiet", "--bare", "--", url, str(partial))
            partial.rename(mirror)
        return mirror


def git(folder: Path, *args: str) -> str:
    options = [
        part for each in (*_NEUTRAL, f"core.hooksPath={os.devnull}") for part in ("-c", each)
    ]
    env = processes.inherited() | {"GIT_TERMINAL_PROMPT": "0"}
    if (ended := processes.run(["git", *options, *args], folder, env, 900)).code != 0:
        raise AgentctxError(f"git {args[0]} failed: {ended.last_words}")
    return ended.output.strip()


def _plant(edit: Edit, file: Path) -> None:
    data = file.read_bytes() if file.is_file() else b""
    old, new = edit.old.encode(), edit.new.encode()
    if old not in data:  # Git may have checked the file out with CRLF.
        old, new = (each.replace(b"\n", b"\r\n") for each in (old, new))
    if (count := data.count(old)) != 1:
        raise AgentctxError(f"{edit.path} has `old` {count} times, not once")
    file.write_bytes(data.replace(old, new))


def _refuse_outward_links(made: Path) -> None:
    """Raise for a link that leads outside, through which an agent would write to a real file."""
    for name, path in files(made):
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(made):
            raise AgentctxError(f"{name} is a link that leaves its files; make it a copy")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]

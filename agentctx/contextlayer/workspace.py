"""A checkout with its settings, and the only way to the files in it."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from agentctx.connect.denials import Denials
from agentctx.contextlayer import config
from agentctx.core import globs, locks
from agentctx.core.agents import INSTRUCTIONS
from agentctx.core.caller import Caller
from agentctx.core.confinement import Refused, confined, is_direct, is_secret, open_regular
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders
from agentctx.core.git import ignoring
from agentctx.core.git.ownership import repository_at
from agentctx.core.git.repository import Repository, stamp
from agentctx.core.projects import place
from agentctx.core.settings import Layer, Settings, Target
from agentctx.core.text_files import NotUnicode, edited, exact_text_of, text_of
from agentctx.core.tokens import Tokenizer

FOLDERS = (".ai-context", ".cram-ai-context")  # The second is cram-ai's older name.
ARCHITECTURE, SYMBOLS = "ARCHITECTURE.md", "SYMBOLS.md"
LARGEST = 64 << 20  # Bytes in one of our own files.
TARGETS = {name: Target(each.file, each.signs[0]) for name, each in INSTRUCTIONS.items()}


class Workspace:
    """One checkout. A file's `name` is its path from the root, with forward slashes."""

    def __init__(
        self, start: str, caller: Caller, settings: Settings, folders: Folders, client: str = ""
    ) -> None:
        found = place(start, caller.home)
        self.root, self.project = Path(found.checkout), found.project
        self.caller, self.folders, self._client = caller, folders, client
        self.repository = repository_at(self.root)
        self.folder = next((name for name in FOLDERS if (self.root / name).is_dir()), FOLDERS[0])
        self.user_settings = settings
        self.tokenizer = Tokenizer(caller, folders)
        self._tracked: dict[object, bool] = {}

    @cached_property
    def _configuration(self) -> tuple[Layer, list[str]]:
        """Load config.toml on first use, so that a broken one cannot block uninstalling."""
        name = self.own("config.toml")
        return config.load(self.text(name), name, self.user_settings.context, self.caller)

    @property
    def settings(self) -> Layer:
        return self._configuration[0]

    @property
    def warnings(self) -> list[str]:
        shared = map(self.own, ("config.toml", ARCHITECTURE, "DECISIONS.md", "GOTCHAS.md"))
        return self._configuration[1] + [*filter(None, map(self._encoding_warning, shared))]

    def _encoding_warning(self, name: str) -> str:
        try:
            with suppress(Refused):  # Whatever needs the file says so.
                exact_text_of(self.data(name) or b"")
        except NotUnicode as error:
            return f"Some characters of {name} cannot be read: {error}. Convert it, as with iconv."
        return ""

    @property
    def key(self) -> str:
        """Return the repository's name among the user's files. Its worktrees share it."""
        return key_of(self.project)

    @property
    def is_initialised(self) -> bool:
        return (self.root / self.folder).is_dir()

    def require_repository(self) -> Repository:
        if self.repository is None and (self.root / ".git").exists():
            raise Refused(
                f"{self.root}/.git leads to another checkout's repository, which was left alone. "
                "Make a clone or a worktree with git. If the repository is this folder's alone, "
                'say so here with `git config core.worktree "$PWD"`.'
            )
        if self.repository is None:
            raise AgentctxError(
                f"{self.root} is not in a git repository. Go to one, or run `git init` first."
            )
        return self.repository

    def require_folder(self) -> None:
        if not self.is_initialised:
            raise AgentctxError(f"{self.root} has no {self.folder}/. Run `agentctx init` there.")

    @cached_property
    def targets(self) -> dict[str, Target]:
        return TARGETS | self.settings.targets

    @cached_property
    def includes(self) -> Callable[[str], bool]:
        """Return a test of whether a file is part of the project. Our own files are not."""
        ours = tuple(f"{name}/" for name in FOLDERS)
        written = {os.path.normpath(target.file) for target in self.targets.values()}
        excluded = globs.matcher(self.settings.sync.exclude)
        return lambda path: not (path.startswith(ours) or path in written or excluded(path))

    @cached_property
    def denials(self) -> Denials:
        """Return what the asking agent must not read. For a person, that is nothing."""
        return Denials(self._client, self.caller, self.root)

    def own(self, name: str) -> str:
        """Return the name of a file in the context folder."""
        return f"{self.folder}/{name}"

    def resolved(self, path: str) -> str:
        """Return a given path as meant: from the caller's folder, or else from the root."""
        nearby = self.caller.absolute(path)
        inside = Path(self.caller.cwd).resolve().is_relative_to(self.root)
        return nearby if path.startswith("~") or (inside and os.path.lexists(nearby)) else path

    def path(self, name: str, links: bool = True) -> Path:
        """Return the real path. CLAUDE.md may link to AGENTS.md, but not to a script or key."""
        if is_direct(self.root, name):
            return self.root / name
        path = confined(self.root, name)
        if path.name != Path(name).name or (self.root / name).is_symlink():
            alike = path.suffix == Path(name).suffix and not is_secret(path.name)
            if not (links and alike):
                raise Refused(f"{name} is a link to {path}, and was left alone. Remove the link.")
        return path

    def tracks(self, name: str) -> bool:
        """Return whether the file is in git's index, so that git would show a change to it."""
        key = name, self.repository and stamp(f"{self.repository.private}/index")
        if key not in self._tracked:  # Saving one task asks some thirty times.
            self._tracked[key] = ignoring.is_tracked(self.path(name))
        return self._tracked[key]

    def as_staged(self, name: str) -> bytes:
        """Return the bytes with which git would call a tracked file unmodified."""
        path = self.path(name)
        return (ignoring.repository_of(path) or self.require_repository()).checked_out(path)

    def data(self, name: str) -> bytes | None:
        try:
            with open_regular(self.path(name)) as file:
                if os.fstat(file.fileno()).st_size <= LARGEST:
                    return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Refused(
                f"Cannot read {name}: {error.strerror}. Check its permissions."
            ) from error
        raise Refused(f"{name} is over {LARGEST >> 20} MB, and was left alone. Shorten it.")

    def text(self, name: str) -> str:
        return text_of(self.data(name) or b"")

    def write(self, name: str, text: str) -> bool:
        """Write a file that is wholly ours. Return whether it changed."""
        self.path(name, links=False)
        newline = "\r\n" if b"\r\n" in (self.data(name) or b"")[:1000] else "\n"  # As git left it.
        return self.put(name, text.replace("\n", newline).encode(errors="replace"), durable=False)

    def edit(self, name: str, change: Callable[[str, str], str], durable: bool = True) -> bool:
        """Apply `change` to the text and its line end. What it leaves alone keeps its bytes."""
        old = self.data(name) or b""
        return (new := edited(name, old, change)) != old and self.put(name, new, durable)

    def put(self, name: str, data: bytes, durable: bool = True) -> bool:
        try:
            return write_atomically(self.path(name), data, durable=durable)
        except OSError as error:
            raise AgentctxError(
                f"Cannot write {name}: {error.strerror}. Check its permissions and the free space."
            ) from error

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the lock that allows one writer at a time, among all processes."""
        with locks.holding(self.root):
            yield


def key_of(project: str) -> str:
    return hashlib.sha256(os.fsencode(project)).hexdigest()[:16]

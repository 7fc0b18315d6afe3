"""Changes to the user's files that are made all together, or not at all."""

from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from agentctx.advice.records import Backup
from agentctx.connect import user_files
from agentctx.core.errors import AgentctxError
from agentctx.core.git import ignoring


class Edits:
    """Collects the changes in memory. Each sees the files as those before it leave them."""

    def __init__(self) -> None:
        self._found: dict[Path, bytes | None] = {}
        self._wanted: dict[Path, bytes | None] = {}
        self._own_folders: set[Path] = set()  # Made only for a file of ours.
        self._shared: set[Path] = set()  # Meant to be committed.

    def read(self, path: Path) -> bytes | None:
        if path not in self._found:
            self._found[path] = user_files.read(path)
        return self._wanted.get(path, self._found[path])

    def change(self, path: Path, data: bytes, shared: bool = False) -> Backup:
        missing = sum(not folder.exists() for folder in path.parents)
        backup = Backup(str(path), self.read(path), data, missing > 0, max(0, missing - 1))
        self.restore(backup, data, shared)
        return backup

    def restore(self, backup: Backup, data: bytes | None, shared: bool = False) -> None:
        """Add the undoing of a change.

        Without data the file goes, and so does a folder that was made only for it.
        """
        self._wanted[path := Path(backup.path)] = data
        if backup.made_folder:
            self._own_folders.update(path.parents[: 1 + backup.made_above])
        if shared:
            self._shared.add(path)

    def make(self) -> None:
        """Write every file. If one cannot be written, put the others back as they were."""
        written: list[Path] = []
        try:
            for path, data in self._wanted.items():
                if user_files.read(path) != self._found[path]:
                    raise user_files.refusal(path, "has just been changed", "Try again.")
                written.append(path)
                self._write(path, self._found[path], data)
        except BaseException:
            for path in reversed(written):
                with suppress(AgentctxError):
                    self._write(path, user_files.read(path), self._found[path])
            raise

    def _write(self, path: Path, old: bytes | None, new: bytes | None) -> None:
        """Git ignores a personal file that a fix makes, for as long as it is there."""
        if new != old and path in self._shared:
            user_files.write(path, new, 0o644)
        elif new != old:
            with ignoring.excluding([path] if old is None else []):
                user_files.write(path, new)
            if new is None:
                ignoring.include(path)
        for folder in takewhile(
            self._own_folders.__contains__, path.parents if new is None else ()
        ):
            with suppress(OSError):
                folder.rmdir()

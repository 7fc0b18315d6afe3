"""One entry of ours in a file of the user's: changing nothing else, and undoing it exactly."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from agentctx.connect import json_text, leftovers, toml_text, user_files
from agentctx.connect.leftovers import Origin
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private

NAME = "agentctx"

Document = dict[str, Any]


class Undo(NamedTuple):
    """The splice that reverses our change. It is no copy of the file, which may hold tokens."""

    after: str  # The hash of the file as we left it.
    start: int
    end: int
    original: str  # In Latin-1, which has a character for every byte.
    made: list[str]  # The file and folders that did not exist, innermost first.
    depth: int  # How many of the tables and lists around the entry were there before.
    blank: str | None = None  # The file, if it had no settings.


class Entry(ABC):
    """A subclass says where its entry is and how to edit it. Reading and writing are done here."""

    label: str  # Where in the file it is, for the user.

    def __init__(self, path: Path, records: Path, lenient: bool = False, kind: str = "") -> None:
        """Entries of different `kind` can share a file, as each has its own undo record."""
        self.path, self._lenient = path, lenient
        self._syntax = toml_text if path.suffix == ".toml" else json_text
        self._record = records / f"{sha256(bytes(path)).hexdigest()[:16]}{kind}.json"

    @abstractmethod
    def wanted(self, launcher: list[str]) -> Document:
        """Return the entry that `connect` leaves, with what the user has added to one of ours."""

    @abstractmethod
    def is_mentioned(self) -> bool:
        """Return whether the file may hold this entry."""

    @abstractmethod
    def launcher(self) -> list[str]:
        """Return the words with which the entry starts agentctx; none if it is not ours."""

    @abstractmethod
    def _find(self, document: Document) -> Any:
        """Return the entry, if there is one. Raise if the document has no place for it."""

    @abstractmethod
    def _depth(self, document: Document) -> int:
        """Return the value for `Undo.depth`."""

    @abstractmethod
    def _put(self, text: str, document: Document, wanted: Document) -> str:
        """Make the same change to the text and to the document, against which it is checked."""

    @abstractmethod
    def _remove(self, text: str, document: Document, depth: int) -> str:
        """Remove the entry from both, with what we put around it if nothing else is in that."""

    def _comparable(self, document: Document) -> Document:
        return document

    def is_users(self) -> bool:
        """Return whether the user has their own, where the agent takes only one."""
        return False

    def current(self) -> Any:
        return self._find(self._parsed(self._read()))

    def connect(self, launcher: list[str]) -> None:
        data, wanted = self._read(), self.wanted(launcher)
        document = self._parsed(data)
        current, depth = self._find(document), self._depth(document)
        text = _text(data) if _text(data).strip() or self._syntax is toml_text else "{}\n"
        with self._editing():
            text = self._put(text, document, wanted)
        changed = self._checked(data, text, document)

        undo = self._undo()
        if current is None or undo is None:
            undo = _splice(data, changed, list(map(str, leftovers.missing(self.path))), depth)
        elif undo.after == _hash(data):
            undo = _splice(_undone(data, undo), changed, undo.made, undo.depth)
        make_private(self._record.parent)
        write_atomically(self._record, json.dumps(undo).encode(), 0o600)
        user_files.write(self.path, changed)

    def restored(self) -> Any:
        """Return the entry that `disconnect` leaves: none, unless we replaced the user's own."""
        data, undo = self._read(), self._undo()
        if undo and undo.after == _hash(data):
            return self._find(self._parsed(_undone(data, undo)))
        return None

    def lateness(self) -> tuple[bool, int]:
        """Return a value that is greatest for the entry that was last added to its file.

        That entry left the file as it is, or failing that, found most of its place ready.
        """
        with suppress(AgentctxError):
            if undo := self._undo():
                return undo.after == _hash(self._read()), undo.depth
        return False, 0

    def disconnect(self) -> None:
        data, undo, records = self._read(), self._undo(), self._record.parent
        if undo and undo.after == _hash(data) and not (undo.made and self.path.is_symlink()):
            left = _undone(data, undo)
        else:
            document = self._parsed(data)
            with self._editing():
                text = self._remove(
                    _text(data), document, undo.depth if undo else self._depth(document)
                )
            left = self._checked(data, text, document)
        origin = Origin(list(map(Path, undo.made)), undo.blank) if undo else Origin()
        user_files.write(self.path, leftovers.settled(records, self.path, left, origin))
        leftovers.hand_over(records, self.path, origin)
        self._record.unlink(missing_ok=True)

    @contextmanager
    def _editing(self) -> Iterator[None]:
        """Turn a failed edit into a refusal. tomlkit has no one error for what it cannot do."""
        try:
            yield
        except Exception as error:
            raise self._refusal(user_files.UNSAFE) from error

    def _read(self) -> bytes:
        return user_files.read(self.path) or b""

    def _parsed(self, data: bytes) -> Document:
        try:
            text = _text(data)
            document = self._syntax.loads(text, self._lenient) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"does not parse ({error})") from error
        if not isinstance(document, dict):
            raise self._refusal("has no table of settings")
        return document

    def _checked(self, data: bytes, text: str, expected: Document) -> bytes:
        """Return the new file, once it is certain to say what we meant and nothing else."""
        changed = user_files.encoded(text, data)
        with self._editing():
            found = self._parsed(changed)
        if self._comparable(found) != self._comparable(expected):
            raise self._refusal(user_files.UNSAFE)
        return changed

    def _undo(self) -> Undo | None:
        try:
            return Undo(*json.loads(self._record.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def _refusal(self, why: str) -> AgentctxError:
        return user_files.refusal(self.path, why)


def _text(data: bytes) -> str:
    return data.decode("utf-8-sig")


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()


def _splice(before: bytes, after: bytes, made: list[str], depth: int) -> Undo:
    start = _shared(before, after)
    tail = _shared(before[start:][::-1], after[start:][::-1])
    original = before[start : len(before) - tail].decode("latin-1")
    blank = None if made else leftovers.blank(before)
    return Undo(_hash(after), start, len(after) - tail, original, made, depth, blank)


def _shared(a: bytes, b: bytes) -> int:
    return len(os.path.commonprefix([a, b]))  # noqa: RUF071 (these are not paths)


def _undone(data: bytes, undo: Undo) -> bytes:
    return data[: undo.start] + undo.original.encode("latin-1") + data[undo.end :]

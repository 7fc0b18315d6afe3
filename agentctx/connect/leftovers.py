"""Removes a file or a folder that we made, with whichever of our changes is the last to go.

Only the first change to a file knows that there was none before. If that change is undone while
later ones still stand, it leaves what it knows here, in a note for each path.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private

_BLANK = re.compile(rb"(\xef\xbb\xbf)?\s*(\{\s*\}\s*)?")


class Origin(NamedTuple):
    """What a change found."""

    made: Sequence[Path] = ()  # The file and the folders that did not exist.
    blank: str | None = None  # The file, if it had no settings.


def missing(path: Path) -> list[Path]:
    """Return the path and the folders above it, as far as they do not exist."""
    return [each for each in (path, *path.parents) if not each.exists()]


def blank(data: bytes | None) -> str | None:
    """Return the text of a file that has neither settings nor comments."""
    return data.decode() if data is not None and _BLANK.fullmatch(data) else None


def settled(records: Path, path: Path, data: bytes | None, origin: Origin) -> bytes | None:
    """Return what an undo writes: `data`, or if that is blank, the file as we first found it."""
    if blank(data) is None:
        return data
    first = origin.blank
    if first is None and path not in origin.made:
        try:
            first = json.loads(_note(records, path).read_bytes())
        except (OSError, ValueError):
            return data
    if first is None:  # A link shows that the user has taken the file over.
        return data if path.is_symlink() else None
    return first.encode()


def hand_over(records: Path, path: Path, origin: Origin) -> None:
    """After an undo, remove the empty folders that we made, and note what has to stay for now."""
    known = dict.fromkeys(origin.made) if origin.blank is None else {path: origin.blank}
    for each in (path, *path.parents):
        note = _note(records, each)
        if each not in known and not note.exists():
            continue
        with suppress(OSError):
            each.rmdir()
        if not each.exists() or (each.is_file() and blank(each.read_bytes()) is not None):
            note.unlink(missing_ok=True)
        elif each in known:
            make_private(records)
            write_atomically(note, json.dumps(known[each]).encode(), 0o600)


def _note(records: Path, path: Path) -> Path:
    return records / f"{sha256(bytes(path)).hexdigest()[:16]}-origin.json"

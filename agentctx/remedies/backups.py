"""Adding to a user's file, and putting it back as it was."""

from contextlib import suppress
from pathlib import Path

from agentctx.connect.user_files import read, refusal, write
from agentctx.core.git import ignoring
from agentctx.core.text_files import edited, text_of
from agentctx.remedies.offer import Backup


def put_back(backup: Backup, data: bytes | None) -> None:
    """Without data the file goes, and so does a folder that was made only for it."""
    write(path := Path(backup.path), data)
    if data is None:
        ignoring.include(path)
    if data is None and backup.made_folder:
        with suppress(OSError):
            path.parent.rmdir()


def with_addition(path: Path, text: str) -> Backup:
    """In the file's own encoding and line ends."""
    before = read(path)
    after = edited(path, before or b"", lambda old, newline: old + text.replace("\n", newline))
    return Backup(str(path), before, after)


def addition(backup: Backup) -> str:
    """The entry that was appended, with LF line ends."""
    text = text_of(backup.after)
    return text[text.rindex("\n## ") + 1 :]


def without_addition(backup: Backup, now: bytes | None) -> bytes | None:
    """A file that we appended to, less what we appended. Git may have changed its line ends."""
    if now in (backup.after, backup.before):
        return backup.before
    if addition(backup).partition("]")[0] not in text_of(now or b""):
        return now

    def without(text: str, newline: str) -> str:
        start, found, rest = text.partition(addition(backup).replace("\n", newline))
        if not found or (rest.strip() and not rest.lstrip().startswith("#")):
            why = "has had that entry changed since"
            raise refusal(Path(backup.path), why, "Delete the entry by hand, then undo again.")
        return start + rest.lstrip("\r\n")

    return edited(backup.path, now or b"", without)

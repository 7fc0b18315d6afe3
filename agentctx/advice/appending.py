"""Appending an entry to a user's file of notes, and taking it out again."""

from pathlib import Path

from agentctx.advice.records import Backup
from agentctx.connect.user_files import refusal
from agentctx.core.text_files import edited, text_of


def with_addition(path: Path, data: bytes | None, text: str) -> bytes:
    """Return the file with the text at its end, in the file's own encoding and line ends."""
    return edited(path, data or b"", lambda old, newline: old + text.replace("\n", newline))


def addition(backup: Backup) -> str:
    """Return the entry that was appended, with LF line ends."""
    text = text_of(backup.after)
    return text[text.rindex("\n## ") + 1 :]


def without_addition(backup: Backup, now: bytes | None) -> bytes | None:
    """Return a file that we appended to, less what we appended.

    Git may have changed its line ends.
    """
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

"""Adding to a user's file, and putting it back as it was."""

from contextlib import suppress
from pathlib import Path

from agentctx.connect.user_files import read, refusal, write
from agentctx.core.decoding import form_of, text_of
from agentctx.remedies.offer import Backup


def put_back(backup: Backup, data: bytes | None) -> None:
    """Without data the file goes, and so does a folder that was made only for it."""
    write(path := Path(backup.path), data)
    if data is None and backup.made_folder:
        with suppress(OSError):
            path.parent.rmdir()


def with_addition(path: Path, text: str) -> Backup:
    """In the file's own encoding and line ends."""
    before = read(path)
    form = form_of(before or b"")
    after = form.encode(form.decode(before or b"") + text.replace("\n", form.newline))
    return Backup(str(path), before, after)


def addition(backup: Backup) -> str:
    """The entry that was appended, with LF line ends."""
    text = text_of(backup.after)
    return text[text.rindex("\n## ") + 1 :]


def without_addition(backup: Backup, now: bytes | None) -> bytes | None:
    """A file that we appended to, less what we appended. Git may have changed its line ends."""
    if now in (backup.after, backup.before):
        return backup.before
    form = form_of(now or b"")
    text, added = form.decode(now or b""), addition(backup).replace("\n", form.newline)
    if added.partition("]")[0] not in text:
        return now
    start, found, rest = text.partition(added)
    if not found or (rest.strip() and not rest.lstrip().startswith("#")):
        why = "has had that entry changed since"
        raise refusal(Path(backup.path), why, "Delete the entry by hand, then undo again.")
    return form.encode(start + rest.lstrip("\r\n"))

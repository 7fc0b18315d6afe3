"""Our marked lines in files that belong to someone else."""

import os
import re
from contextlib import suppress
from pathlib import Path

from agentctx.core.files import write_atomically
from agentctx.hooks.places import LeftAlone, Places

BEGIN = b"# >>> agentctx >>>\n"
END = b"# <<< agentctx <<<\n"
SHEBANG = b"#!/bin/sh\n"
# A checkout may turn the line endings of a tracked hook into CRLF.
BLOCK = re.compile(rb"^ *# >>> agentctx >>>\r?\n.*?^ *# <<< agentctx <<<(?:\r?\n|\Z)", re.M | re.S)
SIGNATURE = re.compile(rb"^# Created by agentctx(?:, with (\d{1,4}) folder\(s\))?\.\r?\n", re.M)


def signature(folders: int = 0) -> bytes:
    """Kept in the file itself, since any clone may be the last to leave a shared folder."""
    return b"# Created by agentctx%s.\n" % (b", with %d folder(s)" % folders if folders else b"")


def read(path: Path) -> bytes:
    """Empty for whatever is not a readable file: opening a pipe would wait for ever."""
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes()
    return b""


def followed(places: Places, path: Path) -> bytes:
    """What git would run. Empty for a link of the clone's that leaves the working tree."""
    return b"" if places.leads_out(path) else read(path)


def unlinked(path: Path) -> bytes:
    """For a file that neither we nor a hook manager would make a link."""
    return b"" if path.is_symlink() else read(path)


def editable(path: Path) -> bytes:
    """The text of a file that we might write to, which is never the target of a link."""
    data = unlinked(path)
    whole = len(BLOCK.findall(data))
    if data.count(BEGIN.strip()) != whole or data.count(END.strip()) != whole:
        raise LeftAlone(f"One of agentctx's markers in {path} is gone. Delete its other lines too.")
    return data


def is_plain(path: Path) -> bool:
    """Whether replacing the file would leave every other name for it as it is."""
    return (
        path.is_file()
        and not path.is_symlink()
        and path.stat().st_nlink == 1
        and os.access(path, os.R_OK)
    )


def is_runnable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def with_block(data: bytes, block: bytes) -> bytes:
    """A new block goes first, where no `exit` or `exec` can come before it."""
    if found := BLOCK.search(data):
        return data[: found.start()] + block + data[found.end() :]
    start = data.find(b"\n") + 1 if data.startswith(b"#!") else 0
    return data[:start] + block + data[start:]


def write_back(path: Path, rest: bytes) -> None:
    """Saves what is left without our block. A file of ours goes, unless someone added to it."""
    theirs = SIGNATURE.sub(b"", rest)
    signed = SIGNATURE.search(rest)
    if not signed or theirs.strip() not in (b"", SHEBANG.strip()):
        write_atomically(path, theirs)
        return
    path.unlink()
    with suppress(OSError):  # Not empty yet.
        for folder in list(path.parents)[: int(signed[1] or 0)]:
            folder.rmdir()

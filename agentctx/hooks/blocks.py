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
    """Return the line that marks a file as made by us, with the number of folders made for it.

    It is kept in the file itself, since any clone may be the last to leave a shared folder.
    """
    return b"# Created by agentctx%s.\n" % (b", with %d folder(s)" % folders if folders else b"")


def read(path: Path) -> bytes:
    """Return a regular file's bytes, else none: opening a pipe would wait for ever."""
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes()
    return b""


def read_script(places: Places, path: Path) -> bytes:
    """Return the script that git would run, or nothing if a link leads out of the working tree."""
    return b"" if places.leads_out(path) else read(path)


def read_unless_link(path: Path) -> bytes:
    """Return a file's bytes, or none for a link, which no hook manager would have made there."""
    return b"" if path.is_symlink() else read(path)


def read_for_editing(path: Path) -> bytes:
    """Return the bytes of a file that we might write to. Raise if one of our markers is gone."""
    data = read_unless_link(path)
    whole = len(BLOCK.findall(data))
    if data.count(BEGIN.strip()) != whole or data.count(END.strip()) != whole:
        raise LeftAlone(f"One of agentctx's markers in {path} is gone. Delete its other lines too.")
    return data


def is_plain(path: Path) -> bool:
    """Return whether replacing the file would leave every other name for it as it is."""
    return (
        path.is_file()
        and not path.is_symlink()
        and path.stat().st_nlink == 1
        and os.access(path, os.R_OK)
    )


def is_runnable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def with_block(data: bytes, block: bytes) -> bytes:
    """Return the script with our block. A new one goes first, before any `exit` or `exec`."""
    if found := BLOCK.search(data):
        return data[: found.start()] + block + data[found.end() :]
    start = data.find(b"\n") + 1 if data.startswith(b"#!") else 0
    return data[:start] + block + data[start:]


def write_back(path: Path, rest: bytes) -> None:
    """Save what is left without our block. Delete a file of ours, unless someone added to it."""
    theirs = SIGNATURE.sub(b"", rest)
    signed = SIGNATURE.search(rest)
    if not signed or theirs.strip() not in (b"", SHEBANG.strip()):
        write_atomically(path, theirs)
        return
    path.unlink()
    with suppress(OSError):  # Not empty yet.
        for folder in list(path.parents)[: int(signed[1] or 0)]:
            folder.rmdir()

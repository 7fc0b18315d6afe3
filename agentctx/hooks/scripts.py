"""Adding our block to one hook file, and taking it out again."""

import os
import re
from pathlib import Path

from agentctx.core.files import write_atomically
from agentctx.hooks import blocks, chain
from agentctx.hooks.places import LeftAlone

SHELL = re.compile(rb"#![ \t]*(\S*/env[ \t]+(-S[ \t]+)?)?(\S*/)?(ba|da|z)?sh([ \t][^\r\n]*)?\n")
OWN_NAME = re.compile(rb'(dirname|basename|realpath|readlink)( -\S*)* "?\$\{?0')
OWN_TEXT = re.compile(rb"\b(exec|tail|python[\d.]*|perl|ruby|node)\b.*\$(0|\{0\})")


def add(
    path: Path, block: bytes, *, tracked: bool, via_sh: bool, new_folders: int, dry_run: bool
) -> str:
    """Put our block in a hook, and return the action.

    With `via_sh`, the file is given to sh whatever its mode and shebang.
    """
    data = blocks.read_for_editing(path)
    if not os.path.lexists(path):
        action, text = "created", blocks.SHEBANG + blocks.signature(new_folders) + block
    elif blocks.BLOCK.search(data):
        if not via_sh and not blocks.is_runnable(path):
            raise LeftAlone(f"{path} is no longer executable. Run chmod +x on it.")
        text = blocks.with_block(data, block)
        action = "unchanged" if text == data else "updated"
    elif blocks.is_plain(path) and _only_shell(data) and (via_sh or _runs_in_shell(path, data)):
        action, text = "extended", blocks.with_block(data, block)
    elif tracked or via_sh:
        raise LeftAlone(
            f"{path} is not a plain shell script, and moving it could disturb tracked files. "
            "To use this hook, make it an executable shell script and install again."
        )
    else:
        chain.move(path, block, dry_run)
        return "chained"
    if not dry_run:
        write_atomically(path, text, 0o755)
    return action


def remove(path: Path) -> str | None:
    """Take our block out of a hook. Return the action, or None if nothing of ours was there."""
    data = blocks.read_for_editing(path)
    rest = blocks.BLOCK.sub(b"", data)
    if chain.restore(path, rest):
        return "restored"
    if rest == data:
        return None
    blocks.write_back(path, rest)
    return "restored" if path.exists() else "removed"


def _runs_in_shell(path: Path, data: bytes) -> bool:
    return blocks.is_runnable(path) and bool(SHELL.match(data))


def _only_shell(data: bytes) -> bool:
    """Return whether a script is shell to its end.

    Some scripts, pip's among them, start as shell and hand their own text to another program.
    """
    return b"\0" not in data and not OWN_TEXT.search(OWN_NAME.sub(b"", data))

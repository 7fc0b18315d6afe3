"""What a shell command may have changed, beyond the edits that `shell.classify` is sure of.

The text is searched, not parsed, so that a command within `ssh`, `docker exec`, `xargs` or a quoted
script counts too. A false alarm only keeps a read or a retry from being called waste.
"""

import re
from typing import NamedTuple

_ANY_FILE = re.compile(
    r"\bgit (?:checkout|switch|stash|pull|merge|rebase|apply|restore|reset|revert|cherry-pick)\b"
    r"|\bpatch -"
)
_UPKEEP = re.compile(
    r"(?<![\w-])(?:(?P<tidy>format|fmt|gofmt|prettier|black|--fix|--write)"
    r"|install|mv|cp|rm|chmod|mkdir)\s"
)
_REDIRECTED = re.compile(r"""(?:>|\btee(?: -a)?)\s*["']?(?:[^\s>]*/)?([^\s"'/&|;)]+)""")


class Effects(NamedTuple):
    any_file: bool  # Any file may have changed.
    upkeep: bool  # Those that it names may have.
    tidies: bool  # A formatter ran.
    outputs: list[str]  # The names, without folders, of files that output went to.


def effects_of(command: str) -> Effects:
    any_file = ("git " in command or "patch -" in command) and bool(_ANY_FILE.search(command))
    upkeep = _UPKEEP.findall(command + " ")
    outputs = _REDIRECTED.findall(command) if ">" in command or "tee" in command else []
    return Effects(any_file, bool(upkeep), any(upkeep), outputs)

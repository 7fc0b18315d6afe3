"""How an agent's folder says where its transcripts are."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from agentctx.core.caller import Caller


def no_companions(path: bytes) -> list[bytes]:
    return []


class Places(NamedTuple):
    roots: Callable[[Caller], list[str]]  # Folders or databases, also those that do not exist yet.
    within: Callable[[str], list[str]]  # The same, below a home of the agent's that the user names.
    holds: Callable[[bytes], object]  # Whether a path below a root is a transcript.
    # Files that can change while the transcript itself does not.
    companions: Callable[[bytes], list[bytes]] = no_companions
    skips: Callable[[bytes], object] = lambda folder: (
        False
    )  # Whether a folder holds no transcripts.


def is_log(path: bytes) -> bool:
    logs = path.endswith((b".jsonl", b".jsonl.record", b".jsonl.zst"))
    return logs and not path.endswith((b"/journal.jsonl", b"/history.jsonl"))


def matching(pattern: bytes) -> Callable[[bytes], object]:
    return re.compile(pattern, re.S).search


def write_ahead_log(database: bytes) -> list[bytes]:
    return [database + b"-wal"]


def app_folders(caller: Caller) -> list[str]:
    """Return the folders in which desktop programs keep their files, on Linux and on macOS."""
    config, mac = caller.location("XDG_CONFIG_HOME"), f"{caller.home}/Library/Application Support"
    return [config, mac] if os.path.isdir(mac) else [config]


def in_xcode(caller: Caller, name: str) -> list[str]:
    """Return the home that Xcode gives an agent, if Xcode's assistant has been used."""
    assistant = f"{caller.home}/Library/Developer/Xcode/CodingAssistant"
    return [f"{assistant}/{name}"] if os.path.isdir(assistant) else []

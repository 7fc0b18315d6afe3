"""What a sample must keep of one agent's files for its parser. Its `sample.py` has `KEPT`."""

from collections.abc import Callable
from typing import NamedTuple


class Kept(NamedTuple):
    names: str = ""  # Of its own folders and files, up to the first dot, with spaces between.
    prefixes: str = ""  # The words that its ids begin with, before a hyphen or an underscore.
    # Patterns for the phrases that it writes into text. What a group captures is replaced.
    phrases: tuple[str, ...] = ()
    timed_ids: str = ""  # The fields whose ids begin with a time, which the parser reads.
    # The files that go with a transcript, beyond those that the parser opens.
    beside: Callable[[str], list[str]] = lambda transcript: []

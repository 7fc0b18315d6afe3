"""What a check says."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from agentctx.api.doctor import Status


class Finding(NamedTuple):
    status: Status
    found: str
    remedy: str = ""
    repair: Callable[[], str] | None = None  # For --fix. It returns what it did.
    subject: str = ""  # Which agent, repository or channel, where a check has several.


Findings = Iterator[Finding]


class Blocked(Exception):
    """A check cannot be made, for a reason that another check reports."""


def explained(status: Status, message: str, otherwise: str = "Correct it.") -> Finding:
    """Return a finding for one of our error messages, whose last sentence is its remedy."""
    found, stop, remedy = message.rpartition(". ")
    return Finding(status, f"{found}.", remedy) if stop else Finding(status, message, otherwise)

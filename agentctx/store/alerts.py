"""The alerts that were raised and the user's mutes, in a private file beside the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from agentctx.core import locks
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, make_private

Kind = Literal["loop", "storm", "unattended", "limit", "expiry", "budget"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # The most pressing first.


class Alert(Struct):
    """A condition that holds from `at` to `until`, unless the session does something else."""

    kind: Kind
    episode: str  # The same for as long as it is the same trouble.
    at: int  # Its latest evidence, or when it will be due.
    until: int
    line: str
    advice: str
    session: str = ""  # Empty for a daily or weekly budget, or a limit that is used elsewhere.
    project: str = ""


class Raised(Struct):
    alert: Alert
    at: int
    announced_at: int | None = None
    held: str = ""  # Why it was not announced.
    error: str = ""  # Why the announcement did not arrive.


class Mute(Struct):
    kind: Kind | None
    session: str | None
    until: int


class State(Struct):
    raised: list[Raised] = []
    mutes: list[Mute] = []

    def is_muted(self, alert: Alert, now: int) -> bool:
        return any(
            mute.kind in (None, alert.kind) and mute.session in (None, alert.session)
            for mute in self.mutes
            if now < mute.until
        )


def load(folders: Folders) -> State:
    """Return the state. A damaged file counts as empty, as only fresh events alert anyway."""
    try:
        return msgspec.json.decode(folders.alerts.read_bytes(), type=State)
    except (FileNotFoundError, ValueError, msgspec.DecodeError):
        return State()


@contextmanager
def changing(folders: Folders) -> Iterator[State]:
    """Yield the state under a lock, and write it afterwards if it has changed."""
    make_private(folders.data)
    with locks.holding(folders.alerts.with_suffix(".lock")):
        state = load(folders)
        before = msgspec.json.encode(state)
        yield state
        if (after := msgspec.json.encode(state)) != before:
            write_atomically(folders.alerts, after, 0o600, durable=False)

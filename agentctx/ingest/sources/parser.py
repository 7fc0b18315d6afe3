"""What the parsers of appended lines share: a state that is kept from one batch to the next."""

from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

from agentctx.ingest.log import Log
from agentctx.ingest.transcript import Transcript


class Position(Struct, array_like=True):
    seq: int = 0
    at: int = 0  # The latest time seen, for records that have none.


# Puts the transcript's next events in the log, and returns the state to go on from. The state is
# empty at first, and how the lines are divided among calls must not change the events.
Parse = Callable[[Transcript, bytes, Log], bytes]
S = TypeVar("S", bound=Position)


class Parser(Generic[S]):
    def __init__(self, transcript: Transcript, state: S, log: Log) -> None:
        self.transcript = transcript
        self.state = state
        self.log = log

    def _next(self) -> int:
        self.state.seq += 1
        return self.state.seq

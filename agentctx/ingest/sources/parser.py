"""What the parsers of appended lines share: a state that is kept from one batch to the next."""

from typing import Generic, TypeVar

from msgspec import Struct

from agentctx.ingest.log import Log
from agentctx.ingest.transcript import Transcript


class Position(Struct, array_like=True):
    seq: int = 0
    at: int = 0  # The latest time seen, for records that have none.


S = TypeVar("S", bound=Position)


class Parser(Generic[S]):
    def __init__(self, transcript: Transcript, state: S, log: Log) -> None:
        self.transcript = transcript
        self.state = state
        self.log = log

    def _next(self) -> int:
        self.state.seq += 1
        return self.state.seq

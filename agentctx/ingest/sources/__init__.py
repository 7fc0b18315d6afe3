"""One parser for each agent's transcripts. Adding an agent takes a file here and a row below."""

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from agentctx.ingest.log import Log
    from agentctx.ingest.transcript import Transcript

# Each parser's version. Raise it when a fix should make every transcript be read again.
PARSERS = {"claude": 2, "codex": 2, "cursor": 2, "gemini": 2, "opencode": 2}


class Source(Protocol):
    def parse(self, transcript: "Transcript", state: bytes, log: "Log") -> bytes:
        """Put the transcript's next events in the log, and return the state to go on from.

        The state is empty at first. All input comes through `transcript`, and how its lines
        are divided among calls must not change the events.
        """


def source(agent: str) -> Source:
    """Imported on demand: most commands find nothing new to parse."""
    return cast(Source, import_module(f"{__name__}.{agent}.events"))

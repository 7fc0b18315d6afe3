"""Which lines are worth a look, and which format each of them has."""

import re
from functools import lru_cache

from agentctx.reading.logs.formats import FORMATS, Format, Pattern
from agentctx.reading.logs.levels import LEVELS, Role

_USUAL_CUES = "err warn fa(?:il|tal|ult) panic crit"


def _cues() -> list[Pattern]:
    """Return the patterns for lines worth a look.

    A pattern is fast only if it starts with a literal, so only cues at a line's start are joined.
    """
    cues = dict.fromkeys([*_USUAL_CUES.split(), *(cue for row in FORMATS for cue in row.cues)])
    starts = "|".join(cue[2:] for cue in cues if cue.startswith(r"\n"))
    passes = [rf"\n(?:{starts})", *(cue for cue in cues if not cue.startswith(r"\n"))]
    return [re.compile(f"{cue}.*".encode()) for cue in passes]


CUES = _cues()


@lru_cache(maxsize=1024)
def format_of(line: bytes) -> tuple[Format, Role] | None:
    for row in FORMATS:
        if found := row.head.match(line):
            level = "" if row.role else found[found.lastindex or 0].decode().lower()
            role = row.role or LEVELS.get(level, Role.QUIET)
            return None if role is Role.QUIET and not (row.role and row.body) else (row, role)
    return None

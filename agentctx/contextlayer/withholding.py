"""Takes the files that an agent must not read out of a text that was made for somebody else."""

import re

from agentctx.connect.denials import Denials

# A file's quoted lines, or an entry of a list that may begin with its path.
_PIECE = re.compile(
    r"^### (?P<quoted>[^\n]+?):\d+-\d+[^\n]*\n(?P<fence>`{3,}).*?^(?P=fence)\r?$\s*"
    r"|^(?:- |Too long to quote; read )`?(?P<listed>[^\n`:]+?)(?=[`:]| \(|\r?$)[^\n]*\n?",
    re.M | re.S,
)


def for_agent(denials: Denials, text: str) -> str:
    """Return a brief or a map without the quotes and the definitions of forbidden files."""
    if not denials.rules:
        return text
    return _PIECE.sub(
        lambda piece: "" if denials.covers(piece["quoted"] or piece["listed"]) else piece[0], text
    )

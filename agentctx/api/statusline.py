"""What the store adds to the status line."""

from typing import NamedTuple

from agentctx.api.base import Op, Reply
from agentctx.core.totals import PlainTotals


class StatusLineParams(NamedTuple):
    session: str = ""
    transcript: str = ""
    followed: bool = False  # A daemon keeps the store current, so only this transcript is read.
    rate_limits: object = None  # As Claude Code sent them.
    context: int = 0  # Its tokens in the last response, which tell how old those limits are.


class StatusLine(Reply, total=False):
    """Empty where the store did not answer."""

    session: PlainTotals | None
    today: PlainTotals
    alert: str
    points: float  # About how much of the open five-hour window the session took.


STATUSLINE = Op("statusline", StatusLineParams, StatusLine)

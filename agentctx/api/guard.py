"""What the guard's hook asks, once it knows that there may be something to say."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.base import Op, Reply

Moment = Literal["resume", "prompt"]


class HookSession(NamedTuple):
    agent: str = ""
    session: str = ""
    transcript: str = ""


class OccasionParams(NamedTuple):
    where: HookSession = HookSession()
    moment: Moment = "prompt"


class ClearedParams(NamedTuple):
    where: HookSession = HookSession()
    previous: str = ""  # The session that was cleared, if that is known already.


class Occasion(TypedDict):
    """Both prices are estimates for the same requests. New work adds as much to either."""

    after_commit: bool
    context: int
    idle_minutes: int
    rewrite_usd: float | None  # For sending the context again, if its cache has expired.
    expiry_is_known: bool
    requests: int
    requests_are_measured: bool  # From this user's sessions. Otherwise a usual figure stands in.
    going_on_usd: float
    fresh_usd: float
    is_priced: bool  # Otherwise the stand-in rates were used.


class Counsel(Reply):
    occasion: Occasion | None
    hold: bool
    has_handoff: bool


class Overrun(TypedDict):
    name: str
    setting: str
    spent_usd: float
    limit_usd: float
    remark: str  # On tokens that have no price.


class Overruns(Reply):
    overruns: list[Overrun]  # Only of budgets that stop.


class Background(Reply):
    sessions: list[str]  # Those that may have been cleared. Only a single one has a handoff.
    text: str
    tokens: int


GUARD_OCCASION = Op("guard_occasion", OccasionParams, Counsel)
GUARD_BUDGET = Op("guard_budget", HookSession, Overruns)
GUARD_HANDOFF = Op("guard_handoff", ClearedParams, Background)

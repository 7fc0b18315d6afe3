"""Carrying a session forward: into a fresh one, or across a compaction."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Op, Reply, Text

BUDGET = 4000  # Tokens.
LEAST_BUDGET = 300  # The headings and the counts of what is left out need most of that.


class HandoffParams(NamedTuple):
    session: str = "last"
    budget: int = BUDGET
    confined: bool = False  # Only a session of the caller's project will do, and never a file.


class MessageCounts(TypedDict):
    """The user's messages: in all, missing from the brief, and there only in part."""

    total: int
    left_out: int
    shortened: int


class FirstRequest(TypedDict):
    tokens: int | None
    cost_usd: float | None


class ResumeCost(TypedDict):
    """The first request of the resumed session, beside that of a fresh one with the brief."""

    model: str
    startup_tokens: int | None
    resume: FirstRequest
    fresh: FirstRequest
    warm: bool
    compacted_since: bool


class Handoff(Text):
    session: str
    title: str | None
    agent: str
    tokens: int
    budget: int
    messages: MessageCounts
    cost: ResumeCost | None


class AskerParams(NamedTuple):
    """The ids by which an agent says which session is asking."""

    thread: str = ""
    call: str = ""


class PreviousSession(Reply):
    session: str


class RestorationParams(NamedTuple):
    transcript: str


# A whole transcript would stay in the daemon's memory.
HANDOFF = Op("handoff", HandoffParams, Handoff, runs="caller")
RESTORATION = Op("restoration", RestorationParams, Text, runs="caller")
PREVIOUS_SESSION = Op("previous_session", AskerParams, PreviousSession)

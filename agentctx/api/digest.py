"""The digest of all projects, and the digests that were saved."""

from typing import NamedTuple, TypedDict

from agentctx.api.advice import OfferedFix
from agentctx.api.audit import Audit
from agentctx.api.base import NoParams, Op, Reply
from agentctx.api.context import ContextState
from agentctx.api.fix import FollowUps
from agentctx.api.limits import LimitsInBrief
from agentctx.api.sources import Difference
from agentctx.api.usage import Row, SessionRow
from agentctx.core.totals import PlainTotals

Deliveries = dict[str, str | None]  # For each channel, its error if it had one.


class DigestParams(NamedTuple):
    days: int = 7
    send: bool = False  # Also save and announce it, as the schedule does.


class ProjectRow(Row):
    previous: PlainTotals


class TopSession(SessionRow):
    project: str


class Digest(Audit, FollowUps):
    made_at: str
    next_fix: OfferedFix | None
    limits: LimitsInBrief | None  # None without a subscription's readings in the period.
    miscounts: list[Difference]  # Where our count is not the agent's own.
    contexts: list[ContextState]
    previous: PlainTotals | None  # The period before. All time has none.
    projects: list[ProjectRow]
    sessions: list[TopSession]  # The most expensive.


class DigestFiles(TypedDict):
    date: str
    markdown: str
    html: str


class Sent(TypedDict, total=False):
    deliveries: Deliveries


class CurrentDigest(Digest, Sent):
    past: list[DigestFiles]


class SavedDigest(DigestFiles):
    text: str
    deliveries: Deliveries


class SavedDigests(Reply):
    digests: list[SavedDigest]


DIGEST = Op("digest", DigestParams, CurrentDigest)
PAST_DIGESTS = Op("past_digests", NoParams, SavedDigests)

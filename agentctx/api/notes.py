"""Decisions and gotchas: recording, listing and reviewing them."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Op, Reply
from agentctx.api.context import InRepo

Status = Literal["accepted", "pending", "rejected"]


class DecideParams(NamedTuple):
    text: str
    reason: str = ""
    alternatives: str = ""
    about: str = ""
    repo: str | None = None
    by_agent: bool = False


class GotchaParams(NamedTuple):
    text: str
    why: str = ""
    instead: str = ""
    about: str = ""
    repo: str | None = None


class ReviewParams(NamedTuple):
    ids: list[str]
    approve: bool
    repo: str | None = None


class MineParams(NamedTuple):
    days: int = 90
    dry_run: bool = False
    repo: str | None = None


class NoteEntry(TypedDict):
    id: str  # Empty where a person wrote the entry without one.
    title: str
    status: Status
    about: list[str]
    fields: dict[str, str]
    text: str


class Recorded(Reply, NoteEntry):
    new: bool
    file: str


class Decisions(Reply):
    decisions: list[NoteEntry]


class Mined(Decisions):
    more: int
    added: bool


class Evidence(TypedDict):
    session: str
    at: str
    failed: str
    worked: str  # The retry.
    outcome: Literal["worked", "other error"]


class LearnedGotcha(TypedDict):
    id: str
    text: str
    sessions: int
    failures: int
    wasted_tokens: int  # Billed for the requests that made the failed calls, cached ones included.
    evidence: list[Evidence]  # The latest first.
    status: Status
    error: NotRequired[str]  # What the remedy cures, while a transcript has the words.
    entry: NotRequired[str]  # Its id and its file, once it is approved.
    file: NotRequired[str]


class LearnedGotchas(Reply):
    learned: list[LearnedGotcha]


class Gotchas(LearnedGotchas):
    gotchas: list[NoteEntry]


DECIDE = Op("decide", DecideParams, Recorded)
DECISIONS = Op("decisions", InRepo, Decisions)
REVIEW = Op("review", ReviewParams, Decisions)
MINE = Op("mine", MineParams, Mined, runs="caller")
GOTCHA = Op("gotcha", GotchaParams, Recorded)
GOTCHAS = Op("gotchas", InRepo, Gotchas)
REVIEW_LESSONS = Op("review_lessons", ReviewParams, LearnedGotchas)

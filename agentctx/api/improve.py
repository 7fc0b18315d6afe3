"""Looking for a cheaper reading policy."""

from typing import NamedTuple, NotRequired, TypedDict

from agentctx.api.base import Op, Reply
from agentctx.api.rig import Outlook, RunParams


class ImproveParams(NamedTuple):
    run: RunParams = RunParams()
    rounds: int = 6
    min_gain: float = 0.05
    policy: str | None = None
    proposer: str | None = None
    days: int = 30  # For a replay.


class Effect(TypedDict):
    """How a proposed policy compares with the one in force."""

    gain: float | None  # The share of the cost that it saves.
    success_change: float
    doubt: str  # Why the gain may not be real, if it may not.


class Round(TypedDict):
    policy: str
    change: str
    source: str
    accepted: bool
    reason: str
    training: Effect
    held_out: Effect | None


class Search(Reply):
    rounds: list[Round]
    policy: str | None  # The file of the best policy, if any was accepted.
    complete: bool
    text: NotRequired[str]
    log: NotRequired[str]


class Improved(Search):
    basis: str
    training: int
    held_out: int
    spent_usd: float


class Cover(TypedDict):
    characters: int
    covered: float  # The share of edits whose lines were in view.


class Covers(TypedDict, total=False):
    whole: Cover
    start: Cover
    best: Cover


class Replayed(Search, Covers):
    basis: str
    training: int
    held_out: int
    days: int
    edited: int
    enough: bool


IMPROVE = Op("improve", ImproveParams, Improved, runs="caller")
IMPROVE_PLAN = Op("improve_plan", ImproveParams, Outlook, runs="caller")
IMPROVE_BY_REPLAY = Op("improve_by_replay", ImproveParams, Replayed, runs="caller")

"""Backing up, merging, rescuing and forgetting history."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Due, NoParams, Op, Reply
from agentctx.core.totals import PlainTotals


class FileParams(NamedTuple):
    file: str
    dry_run: bool = False  # Only a merge has one.


class Backup(Reply):
    file: str
    bytes: int
    totals: PlainTotals


class Merged(Reply):
    file: str
    dry_run: bool
    before: PlainTotals
    totals: PlainTotals


class RescuedSource(TypedDict):
    path: str
    added: int  # Requests.


class Rescued(Reply):
    had: int
    sources: list[RescuedSource]
    totals: PlainTotals
    set_aside: str | None  # Where the damaged store now is.


class ForgetParams(NamedTuple):
    project: str | None = None
    session: str | None = None
    since: str | None = None
    until: str | None = None
    dry_run: bool = False


class RemovedFile(TypedDict):
    kind: str
    path: str


class Forgotten(Reply):
    forgotten: bool  # False for a dry run.
    project: str | None
    session: str | None
    sessions: int
    requests: int
    tokens: int
    files: list[RemovedFile]


BACKUP_DUE = Op("backup_due", NoParams, Due)
DAILY_BACKUP = Op("daily_backup", NoParams, Backup)
STORE_BACKUP = Op("store_backup", FileParams, Backup, runs="caller")
STORE_MERGE = Op("store_merge", FileParams, Merged, runs="caller")
# It loads SQLModel, which would stay in the daemon's memory.
FORGET = Op("forget", ForgetParams, Forgotten, runs="caller")

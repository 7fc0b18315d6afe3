"""The result of `doctor`. It has no operation, as it must work without settings or a store."""

from typing import Literal, TypedDict

from agentctx.api.base import Reply

Status = Literal["ok", "warn", "fail", "skipped"]


class CheckRow(TypedDict):
    id: str
    subject: str
    status: Status
    found: str
    remedy: str | None
    fixable: bool


class Repair(TypedDict):
    id: str
    subject: str
    done: bool
    what: str


class Examination(Reply):
    version: str
    ok: bool
    checks: list[CheckRow]
    repairs: list[Repair]

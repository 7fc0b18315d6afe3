"""Every counted request as a row of a file."""

from typing import NamedTuple

from agentctx.api.base import Ingested, Op, Qualified


class ExportParams(NamedTuple):
    out: str | None = None  # None is standard output.
    format: str | None = None
    since: str | None = None
    until: str | None = None
    agent: str | None = None
    repo: str | None = None
    reingest: bool = False


class Exported(Ingested, Qualified):
    file: str | None
    format: str
    columns: list[str]
    unmeasured_sessions: int


EXPORT = Op("export", ExportParams, Exported, runs="caller")

"""Where transcripts are read from, and whether anything has changed."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import IngestReport, Omitted, Op, Reply


class SourcesParams(NamedTuple):
    reingest: bool = False


class Root(TypedDict):
    agent: str
    path: str
    exists: bool
    transcripts: int
    bytes: int


class Sources(Reply, IngestReport):
    roots: list[Root]
    not_recorded: list[Omitted]  # Of the agents that have transcripts.
    store: str
    settings: str


class StampParams(NamedTuple):
    repo: str | None = None


class Stamp(Reply):
    mark: str


SOURCES = Op("sources", SourcesParams, Sources)
CHANGE_STAMP = Op("change_stamp", StampParams, Stamp)

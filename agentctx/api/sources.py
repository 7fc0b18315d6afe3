"""Where transcripts are read from, and whether anything has changed."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Due, IngestReport, NoParams, Omitted, Op, Reply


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


class Gap(TypedDict):
    kind: str  # A class of token, or "tokens" for all of them.
    ours: int
    theirs: int | None  # None if its totals no longer have the class.


class Difference(TypedDict):
    """A session, or a subagent, whose count is not what the agent's own totals say."""

    agent: str
    session: str
    path: str
    at: str
    gaps: list[Gap]


class CheckedAgent(TypedDict):
    agent: str
    basis: str | None  # What our count is compared with; None if the agent writes no totals.
    transcripts: int
    compared: int  # Sessions and subagents.
    differing: int


class Checked(Reply):
    ok: bool
    agents: list[CheckedAgent]
    differences: list[Difference]  # The latest first.


class SampleParams(NamedTuple):
    of: str  # A transcript, a folder of them, or a session's id.
    out: str | None = None  # A new folder or a .zip. Without it, the one file comes as text.


class Sampled(Reply):
    out: str | None
    files: list[str]  # From the top of the sample.
    text: str | None


class StampParams(NamedTuple):
    repo: str | None = None


class Stamp(Reply):
    mark: str


SOURCES = Op("sources", SourcesParams, Sources)
SKIM_BACKLOG = Op("skim_backlog", NoParams, Reply)
SKIMS_DUE = Op("skims_due", NoParams, Due)
COMPLETE_SKIMS = Op("complete_skims", NoParams, Due)
CHECK_SOURCES = Op("check_sources", SourcesParams, Checked)
SAMPLE = Op("sample", SampleParams, Sampled, runs="caller")
CHANGE_STAMP = Op("change_stamp", StampParams, Stamp)

"""Tasks and their briefs, and the documents that an agent looks things up in."""

from typing import NamedTuple, TypedDict

from agentctx.api.base import Op, Reply, Text
from agentctx.api.context import InRepo


class TaskParams(NamedTuple):
    text: str
    repo: str | None = None
    target: str | None = None
    dry_run: bool = False
    by_agent: bool = False


class RankedFile(TypedDict):
    path: str
    score: float
    signals: dict[str, float]


class QuotedLines(TypedDict):
    path: str
    start: int
    end: int
    name: str


class NoteTitle(TypedDict):
    id: str
    title: str


class TaskBrief(Reply):
    task: str
    files: list[RankedFile]
    guess: bool  # The task's words do not say where its code is, so nothing is quoted.
    excerpts: list[QuotedLines]
    notes: list[NoteTitle]
    brief: str
    estimated_tokens: int
    budget: int
    written: list[str]
    warnings: list[str]


class SavedTaskParams(NamedTuple):
    text: str = ""  # The task; by default the current one.
    repo: str | None = None


class SavedTask(Text):
    warnings: list[str]


class AddParams(NamedTuple):
    paths: list[str]
    symbols: list[str]
    to: str = ""  # The task; by default the current one.
    repo: str | None = None
    by_agent: bool = False


class Added(Text):
    task: str
    excerpts: list[QuotedLines]


class Prolonged(Reply):
    task: str
    grace_seconds: int


class HistoryParams(NamedTuple):
    limit: int = 20
    repo: str | None = None


class PastTask(TypedDict):
    ts: str
    task: str
    slug: str


class TaskHistory(Reply):
    tasks: list[PastTask]


class SymbolsParams(NamedTuple):
    query: str = ""


class DocumentParams(NamedTuple):
    name: str


TASK = Op("task", TaskParams, TaskBrief, runs="caller-if-model")
SAVED_TASK = Op("saved_task", SavedTaskParams, SavedTask)
ADD = Op("add", AddParams, Added)
PROLONG = Op("prolong", InRepo, Prolonged)
TASK_HISTORY = Op("task_history", HistoryParams, TaskHistory)
SYMBOLS = Op("symbols", SymbolsParams, Text)
DOCUMENT = Op("document", DocumentParams, Text)

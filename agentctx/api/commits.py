"""What commits, pull requests and branches cost."""

from typing import Literal, NamedTuple, TypedDict

from agentctx.api.audit import Explained
from agentctx.api.base import Op
from agentctx.api.scope import Scoped, ScopeParams
from agentctx.api.sessions import Described
from agentctx.api.usage import FateRow, Row
from agentctx.core.totals import PlainTotals

# What a link rests on, the strongest first: git printed the commit's id in the session; the commit
# was made while the session ran `git commit`; the commit took files that the session had edited.
# The last is a guess for a commit with no such link: the session had just worked on its files.
Basis = Literal["id", "time", "edits", "nearby"]
State = Literal["kept", "reverted", "dropped"]  # A dropped commit is on no branch or tag any more.
Kind = Literal["commit", "pr", "branch"]


class Link(TypedDict):
    session: str
    basis: Basis
    through: str | None  # The earlier commit that the evidence is about, if it was rewritten.
    cost_usd: float


class CommitRow(Row):
    """`key` is the commit's full id. In the row for the rest, the fields below are empty."""

    subject: str
    at: str | None
    project: str | None
    state: State | None
    pr: int | None
    sessions: list[str]
    basis: Basis | None  # The strongest of its links.
    links: list[Link]
    counted_in: str | None  # A copy or a squash of this commit, whose row has the cost.


class PullRow(Row):
    """`key` is "#12", after the project's path unless one project was asked for."""

    number: int | None
    title: str
    at: str | None  # When it was merged, or else opened.
    project: str | None
    branch: str
    merged: bool
    sessions: list[str]
    commits: list[str]
    basis: Literal["git", "transcript"] | None  # Which of the two gave its number.


class WorkParams(NamedTuple):
    kind: Kind
    name: str  # A revision, a number or a branch.
    scope: ScopeParams = ScopeParams()


class Work(TypedDict):
    kind: Kind
    name: str
    title: str


class WorkSession(Described):
    totals: PlainTotals  # Of its requests for this work.


class WorkAudit(Scoped, Explained):
    """The audit of the requests behind one commit, pull request or branch."""

    work: Work
    commits: list[CommitRow]
    unlinked_commits: int  # Its other commits, which no session here is linked to.
    fates: list[FateRow]
    sessions: list[WorkSession]
    models: list[Row]
    elsewhere_usd: float  # What a branch's commits cost in requests made on other branches.


class PrintedWork(WorkAudit):
    document: str


class SavedWork(WorkAudit):
    file: str


WORK = Op("work", WorkParams, WorkAudit)

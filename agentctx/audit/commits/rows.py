"""The rows of commits and pull requests, for the spend within one scope."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from datetime import tzinfo
from typing import TypeVar, get_args

from agentctx.api.commits import CommitRow, Link, PullRow
from agentctx.api.usage import REST, Fate, FateRow
from agentctx.audit.commits.project import Evidence, Project, Share
from agentctx.audit.commits.pulls import Pull
from agentctx.audit.subjects import Namer
from agentctx.core import clock
from agentctx.core.totals import Totals, add_up, dollars
from agentctx.store.queries import Scope

K = TypeVar("K", bound=Hashable)


def total(shares: Iterable[Share]) -> Totals:
    return add_up(share.stretch.usage for share in shares if share.stretch.usage)


def grouped(shares: Iterable[Share], key: Callable[[Share], K]) -> defaultdict[K, list[Share]]:
    groups = defaultdict(list)
    for share in shares:
        groups[key(share)].append(share)
    return groups


def fates(shares: Iterable[Share]) -> list[FateRow]:
    groups = grouped(shares, lambda share: share.fate)
    return [{"key": key, **total(groups[key]).plain()} for key in get_args(Fate) if key in groups]


class Rows:
    def __init__(self, projects: list[Project], scope: Scope, name: Namer, zone: tzinfo) -> None:
        self.projects, self._scope, self._name, self._zone = projects, scope, name, zone
        self._shares = [
            [each for each in project.shares if self._holds(each.session.agent, each.stretch.at)]
            for project in projects
        ]
        self.shares = [share for each in self._shares for share in each]

    def fates(self) -> list[FateRow]:
        return fates(self.shares)

    def commits(self) -> list[CommitRow]:
        """Return a row for each commit that was worked on, oldest first, and one for the rest."""
        rows: list[CommitRow] = []
        for project, shares in zip(self.projects, self._shares, strict=True):
            copies = {id for id in project.successors if project.state(id) != "dropped"}
            rows += self.commits_of(project, shares, copies.union(project.evidence))
        rows.sort(key=lambda row: clock.instant(row["at"]))
        rest: CommitRow = {
            "key": REST,
            **total(share for share in self.shares if not share.commit).plain(),
            "subject": "",
            "at": None,
            "project": None,
            "state": None,
            "pr": None,
            "sessions": [],
            "basis": None,
            "links": [],
            "counted_in": None,
        }
        return [*rows, rest] if self.shares else []

    def commits_of(
        self, project: Project, shares: list[Share], ids: set[str]
    ) -> Iterator[CommitRow]:
        """Yield the commits with a link or a share, oldest first, with their cost in the shares."""
        if not (history := project.history) or not project.pulls:
            return
        spent, hide = grouped(shares, lambda share: share.commit), self._name.hide
        for id in history.in_order({*filter(None, spent)} | (ids & history.commits.keys())):
            counting = project.counting(id)
            evidence = project.evidence_for(id)
            evidence = [each for each in evidence if self._holds(each.session.agent, each.at)]
            if not evidence and id not in spent:
                continue
            links = self._links(id, evidence or project.evidence[id], spent[id])
            pull = project.pulls.of_commit.get(id) or project.pulls.of_commit.get(counting)
            yield {
                "key": hide("commit", id),
                **total(spent[id]).plain(),
                "subject": hide("subject", history.subject(id)),
                "at": clock.iso(history.commits[id].authored, self._zone),
                "project": hide("project", project.path),
                "state": project.state(counting),
                "pr": pull.number if pull else None,
                "sessions": [link["session"] for link in links],
                "basis": links[0]["basis"],
                "links": links,
                "counted_in": None if counting == id else hide("commit", counting),
            }

    def pulls(self) -> list[PullRow]:
        """Return a row for each pull request worked on, oldest first, and one for the rest."""
        rows = [
            self.pull(project, project.pulls.by_number[number], spent)
            for project, shares in zip(self.projects, self._shares, strict=True)
            for number, spent in grouped(shares, lambda share: share.pull).items()
            if project.pulls and number is not None
        ]
        rows.sort(key=lambda row: (clock.instant(row["at"]) or clock.FOREVER, row["key"]))
        rest: PullRow = {
            "key": REST,
            **total(share for share in self.shares if share.pull is None).plain(),
            "number": None,
            "title": "",
            "at": None,
            "project": None,
            "branch": "",
            "merged": False,
            "sessions": [],
            "commits": [],
            "basis": None,
        }
        return [*rows, rest] if self.shares else []

    def pull(self, project: Project, pull: Pull, shares: list[Share]) -> PullRow:
        assert project.history
        hide, linked = self._name.hide, project.history.in_order(pull.commits & {*project.evidence})
        title = pull.title or "".join(map(project.history.subject, linked[:1]))
        at, place = pull.merge.committed if pull.merge else pull.opened_at, project.path
        return {
            "key": f"{'' if self._scope.project else hide('project', place)}#{pull.number}",
            **total(shares).plain(),
            "number": pull.number,
            "title": title and hide("subject", title),
            "at": clock.iso(at, self._zone) if at else None,
            "project": hide("project", place),
            "branch": pull.branch and hide("branch", pull.branch),
            "merged": bool(pull.merge),
            "sessions": list(dict.fromkeys(share.session.native for share in shares)),
            "commits": [hide("commit", id) for id in linked],
            "basis": "git" if pull.in_git else "transcript",
        }

    def _links(self, id: str, evidence: list[Evidence], shares: list[Share]) -> list[Link]:
        """Return each session's strongest link."""
        spent, links = grouped(shares, lambda share: share.session.id), dict[int, Link]()
        for session, _, basis, about in evidence:
            if session.id not in links:
                links[session.id] = {
                    "session": session.native,
                    "basis": basis,
                    "through": None if about == id else self._name.hide("commit", about),
                    "cost_usd": dollars(total(spent[session.id]).cost),
                }
        return list(links.values())

    def _holds(self, agent: str, at: int) -> bool:
        return self._scope.since <= at < self._scope.until and self._scope.agent in (None, agent)

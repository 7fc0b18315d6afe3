"""The audit of one commit, pull request or branch."""

import re
from collections import defaultdict
from typing import NamedTuple

from agentctx.advice.listing import findings_in
from agentctx.api.commits import WORK, WorkAudit, WorkParams, WorkSession
from agentctx.api.usage import Row
from agentctx.audit import sessions, tally
from agentctx.audit.commits.history import History
from agentctx.audit.commits.project import Project, Share
from agentctx.audit.commits.rows import Rows, fates, grouped, total
from agentctx.audit.selection import Selection
from agentctx.audit.stats import merge
from agentctx.core.errors import UsageError
from agentctx.core.git import log
from agentctx.core.git.repository import Repository
from agentctx.core.masking import masked
from agentctx.core.totals import add_up, dollars
from agentctx.operations.base import Context, handles
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend import audit, gaps
from agentctx.operations.spend.commits import CommitLedger, repository_of
from agentctx.operations.spend.usage import unpriced_among
from agentctx.store import unlogged
from agentctx.store.database import snapshot

_NUMBER = re.compile(
    r"(?:[#!]|\S*/(?:pull|merge_requests|pull-requests)/)?([0-9]{1,9})(?:[/#?]\S*)?"
)


class _Work(NamedTuple):
    name: str
    title: str
    shares: list[Share]
    commits: set[str]
    elsewhere: int = 0


@handles(WORK)
def work(context: Context, asked: WorkParams) -> WorkAudit:
    """Return the audit of one commit, pull request or branch.

    A commit or a pull request is taken whole, whatever the period.
    """
    scope = asked.scope
    if asked.kind != "branch":
        scope = scope._replace(days=0, since=None, until=None)
    query = AuditQuery(context, scope._replace(everywhere=False))
    ledger = CommitLedger(context, query.scope, query.name)
    with snapshot(context.db):
        rows = ledger.rows()
        project = rows.projects[0] if rows.projects else Project(query.scope.project or "")
        choose = {"commit": _commit, "pr": _pull, "branch": _branch}[asked.kind]
        return _audit(asked, choose(asked.name.strip(), query, project, rows), query, project, rows)


def _commit(name: str, query: AuditQuery, project: Project, rows: Rows) -> _Work:
    """Return the work behind a commit.

    A merge stands for the commits that it brought in, and A..B for those of that range.
    """
    repository, history, hide = _repository(query), project.history, query.name.hide
    is_range, listed = ".." in name, {}
    if name and not name.startswith("-"):
        listed = log.commits(repository, *([] if is_range else ["--no-walk"]), name)
    if not listed and history and (gone := history.find(name)):
        listed = {gone.id: gone}
    if not listed:
        raise UsageError(
            f"{name!r} names no commit here. `agentctx usage --by commit --repo .` lists them."
        )
    first, ids = next(iter(listed.values())), set(listed)
    if history and not is_range and first.parents[1:]:
        ids |= history.brought_by(first)
    ids = set(map(project.counting, ids))
    shares = [share for share in rows.shares if share.commit in ids]
    if is_range:
        return _Work(hide("commit", name), "", shares, ids)
    if history and first.id in project.successors:
        first = history.commits[project.counting(first.id)]
        query.context.warn(f"It was rewritten as {hide('commit', first.id)}, which is shown here.")
    return _Work(hide("commit", first.id), hide("subject", masked(first.subject)), shares, ids)


def _pull(name: str, query: AuditQuery, project: Project, rows: Rows) -> _Work:
    if not (found := _NUMBER.fullmatch(name)):
        raise UsageError(f"--pr takes a pull request's number, such as 12, and not {name!r}.")
    _repository(query)
    number = int(found[1])
    if not (pull := project.pulls and project.pulls.by_number.get(number)):
        raise UsageError(
            f"No session here, and no commit since the first of them, names pull request {number}. "
            "If it is merged, run `git fetch`. If it is open, use --branch, or run "
            f"`git fetch origin pull/{number}/head:pr/{number}`."
        )
    shares = [share for share in rows.shares if share.pull == number]
    commits = {id for id in pull.commits if project.state(id) != "dropped"}
    return _Work(str(number), rows.pull(project, pull, shares)["title"], shares, commits)


def _branch(name: str, query: AuditQuery, project: Project, rows: Rows) -> _Work:
    """Return the requests that ran on the branch, as in `usage`.

    Failing those, its commits' requests.
    """
    history, commits = project.history, set[str]()
    if history and project.pulls:
        commits = {id for id, branch in project.branches.items() if branch == name}
        merged = (pull.commits for pull in project.pulls.by_number.values() if pull.branch == name)
        commits = set(map(project.counting, commits.union(history.only_on(name), *merged)))
    on_it = [share for share in rows.shares if share.stretch.branch == name]
    others = [s for s in rows.shares if s.commit in commits and s.stretch.branch != name]
    ran_on = any(share.stretch.branch == name for share in project.shares)
    if not name or not (ran_on or commits or _has_branch(query, history, name)):
        raise UsageError(
            f"There is no branch {name!r} here, and no session ran on one. "
            "`agentctx usage --by branch --repo .` lists the branches."
        )
    shown = query.name.hide("branch", name)
    if not on_it:
        return _Work(shown, "", others, {share.commit for share in others if share.commit})
    return _Work(shown, "", on_it, {s.commit for s in on_it if s.commit}, total(others).cost)


def _has_branch(query: AuditQuery, history: History | None, name: str) -> bool:
    if history:
        return name in history.tips
    repository = repository_of(query.scope.project or "", [])
    listed = repository and repository.git("for-each-ref", "--format=%(refname)", "refs/heads")
    return f"refs/heads/{name}" in (listed or "").splitlines()


def _repository(query: AuditQuery) -> Repository:
    """Return the checkout that was asked about, whose HEAD is the one that is meant."""
    context, path = query.context, query.asked.repo
    place = context.here() if path is None else context.place(path)
    if found := repository_of(place.checkout, query.sessions()):
        return found
    raise UsageError(f"{place.checkout} is not in a git repository. Go to one, or give --repo.")


def _audit(
    asked: WorkParams, chosen: _Work, query: AuditQuery, project: Project, rows: Rows
) -> WorkAudit:
    context, name = query.context, query.name
    parts, models, listed = [], defaultdict(list), list[WorkSession]()
    for session, shares in grouped(chosen.shares, lambda share: share.session).items():
        selection = Selection(requests=frozenset(k for s in shares for k in s.stretch.keys))
        if not selection.requests:  # Its agent records no usage.
            selection = Selection(shares[0].stretch.at, shares[-1].stretch.at + 1)
        replayed = sessions.replay(context.db, session, context.prices, selection)
        parts.append(tally.tally(replayed, query.rules))
        for step in (s for thread in replayed.threads for s in thread.costs.steps if s.selected):
            models[step.request.model].append(step.usage)
        listed.append({**audit.describe(session, name, context), "totals": total(shares).plain()})
    by_model = {model: add_up(steps) for model, steps in models.items()}
    keys = (key for share in chosen.shares for key in share.stretch.keys)
    beside = gaps.beside(
        context, query.scope, unlogged.of_requests(context.db, context.prices, keys)
    )
    advice = findings_in(merge(parts), query.rules.thresholds, name)
    known = project.history.commits if project.history else {}
    unlinked = [
        id
        for id in chosen.commits
        if project.counting(id) not in project.evidence
        and not (id in known and known[id].parents[1:])
    ]
    return {
        **query.frame(),
        **audit.explained(advice, beside, unpriced_among(by_model)),
        "work": {"kind": asked.kind, "name": chosen.name, "title": chosen.title},
        "commits": list(rows.commits_of(project, chosen.shares, chosen.commits)),
        "unlinked_commits": len(unlinked),
        "fates": fates(chosen.shares),
        "sessions": sorted(listed, key=lambda each: -each["totals"]["cost_usd"]),
        "models": [
            Row(key=name.model(model), **totals.plain())
            for model, totals in sorted(by_model.items(), key=lambda pair: -pair[1].cost)
        ],
        "elsewhere_usd": dollars(chosen.elsewhere),
    }

"""What became of each session's spend: its commits, its pull requests, or neither."""

from collections import defaultdict

from agentctx.api.explorer import Commit, Outcome, Pull
from agentctx.api.sessions import Described
from agentctx.api.usage import Fate
from agentctx.audit.commits.rows import Rows, grouped
from agentctx.audit.portions import day_of
from agentctx.audit.sessions import Replayed
from agentctx.core.totals import add_up
from agentctx.operations.scoping import AuditQuery
from agentctx.operations.spend.explorer.names import Names

ID_LENGTH = 12  # Enough for git, and a third of the room.

_Kind = tuple[str, int | None, Fate, int | None, int | None]  # An outcome, but for its totals.


class Work:
    def __init__(self, rows: Rows, query: AuditQuery, names: Names) -> None:
        self._query, self._names = query, names
        self._shares = grouped(rows.shares, lambda share: share.session.id)
        self._commits = {(r["project"], r["key"]): r for r in rows.commits() if r["project"]}
        self._pulls = {(r["project"], r["number"]): r for r in rows.pulls() if r["project"]}
        self._commit_places = {key: place for place, key in enumerate(self._commits)}
        self._pull_places = {key: place for place, key in enumerate(self._pulls)}
        self.outcomes: list[Outcome] = []

    def add(self, place: int, whole: Replayed) -> None:
        """Add the outcomes of the session at that place, by day and model."""
        hide, zone = self._query.name.hide, self._query.context.zone
        project = hide("project", whole.session.project)
        steps = [{s.request.key: s for s in thread.costs.steps} for thread in whole.threads]
        found: defaultdict[_Kind, list[tuple[int, ...]]] = defaultdict(list)
        for _, stretch, fate, commit, pull in self._shares[whole.session.id]:
            day = day_of(stretch.at, zone)
            led_to = (
                fate,
                self._commit_places.get((project, hide("commit", commit))) if commit else None,
                self._pull_places.get((project, pull)),
            )
            for step in map(steps[stretch.thread].__getitem__, stretch.keys):
                found[day, self._names.model(step.request.model), *led_to].append(step.usage)
            if not stretch.keys:  # Its agent records no usage.
                found.setdefault((day, None, *led_to), [])
        self.outcomes += (Outcome(place, *kind, add_up(used)) for kind, used in found.items())

    def commits(self, sessions: list[Described]) -> list[Commit]:
        name = self._names.place
        places = {(each["project"], each["id"]): place for place, each in enumerate(sessions)}
        return [
            Commit(
                name(_short(row["key"])),
                name(row["subject"]),
                row["at"] or "",
                name(project),
                row["state"] or "kept",
                self._pull_places.get((project, row["pr"])),
                self._commit_places.get((project, row["counted_in"] or "")),
                [
                    (places[project, link["session"]], link["basis"])
                    for link in row["links"]
                    if (project, link["session"]) in places
                ],
            )
            for (project, _), row in self._commits.items()
        ]

    def pulls(self) -> list[Pull]:
        name = self._names.place
        return [
            Pull(
                row["number"] or 0,
                name(row["title"] or row["branch"]),
                row["at"] if row["merged"] else None,
                name(project),
            )
            for (project, _), row in self._pulls.items()
        ]


def _short(id: str) -> str:
    return id if " " in id else id[:ID_LENGTH]  # A placeholder stays whole.

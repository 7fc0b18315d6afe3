"""Recording, reviewing and mining decisions and gotchas."""

from agentctx.api import notes as api
from agentctx.api.base import Reply
from agentctx.api.context import InRepo
from agentctx.contextlayer import mining, notes, outdated
from agentctx.contextlayer.entries import Note
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.text import shown
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, model_features
from agentctx.reading import kinds

COMMITS_FOR_MODEL = 300


@handles(api.DECIDE)
def decide(context: Context, params: api.DecideParams) -> api.Recorded:
    workspace = checkouts.initialised(context, params.repo, params.by_agent)
    status = "Pending, proposed by an agent" if params.by_agent else "Accepted"
    fields = {"Date": day(context), "Status": status, "Applies to": params.about}
    fields |= {"Reason": params.reason, "Alternatives considered": params.alternatives}
    note, new = notes.append(workspace, notes.DECISIONS, params.text, fields, params.by_agent)
    return _recorded(workspace, notes.DECISIONS, note, new)


@handles(api.GOTCHA)
def gotcha(context: Context, params: api.GotchaParams) -> api.Recorded:
    workspace = checkouts.initialised(context, params.repo)
    fields = {"Date": day(context), "File / area": params.about}
    fields |= {"Why it exists": params.why, "Safe pattern": params.instead}
    # Only what is surely a file is refused: Node.js or billing/ may be the name of an area.
    for name, meant in outdated.unknown_paths(
        workspace, [Note("", "", "accepted", fields)]
    ).items():
        if "/" in name and kinds.format_of(name) not in ("", kinds.SCRIPT):
            raise UsageError(
                f"{_no_such(name, meant)} --about takes a path from the top of the repository, "
                "a pattern or a symbol."
            )
    note, new = notes.append(workspace, notes.GOTCHAS, params.text, fields)
    return _recorded(workspace, notes.GOTCHAS, note, new)


@handles(api.DECISIONS)
def decisions(context: Context, params: InRepo) -> api.Decisions:
    written = notes.read(checkouts.initialised(context, params.repo), notes.DECISIONS)
    return {"decisions": [note.as_entry() for note in written]}


@handles(api.REVIEW)
def review(context: Context, params: api.ReviewParams) -> api.Decisions:
    workspace = checkouts.initialised(context, params.repo)
    status: api.Status = "accepted" if params.approve else "rejected"
    reviewed = notes.review(workspace, params.ids, status, day(context))
    return {"decisions": [note.as_entry() for note in reviewed]}


@handles(api.MINE)
def mine(context: Context, params: api.MineParams) -> api.Mined:
    """Add decisions from commit messages as pending. A rejected one is not proposed again."""
    days, dry_run, repo = params
    workspace = checkouts.initialised(context, repo)
    repository, known = workspace.require_repository(), notes.read(workspace, notes.DECISIONS)
    seen = {text for note in known for text in (note.title, note.field("source"))}
    since = max(0, clock.now() - days * clock.DAY) // 1000 if days else 0
    commits = mining.recent(repository, since)
    messages = {
        each.id: mining.without_trailers(each.message) for each in commits[:COMMITS_FOR_MODEL]
    }
    chosen = model_features.decisions(context, messages) if commits else None
    fresh = [
        each
        for each in mining.candidates(commits, chosen)
        if seen.isdisjoint([notes.one_line(each.title), f"commit {each.commit[:12]}"])
    ]
    weighty: list[mining.Candidate] = []
    while fresh and len(weighty) < mining.MOST:
        if mining.is_weighty(repository, latest := fresh.pop()):
            weighty.insert(0, latest)
    found = []
    for each in weighty:
        fields = {"Date": day(context, each.at * 1000), "Status": "Pending, from git history"}
        fields["Applies to"] = ", ".join(mining.changed_files(repository, each))
        fields |= {"Reason": each.reason, "Source": f"commit {each.commit[:12]}"}
        note = Note("", each.title, "pending", fields)
        if not dry_run:
            note = notes.append(workspace, notes.DECISIONS, each.title, fields, pending=True)[0]
        found.append(note.as_entry())
    return {"decisions": found, "more": len(fresh), "added": not dry_run}


def day(context: Context, at: int | None = None) -> str:
    """Return the local date of that time, or of today."""
    return clock.local(clock.now() if at is None else at, context.zone).date().isoformat()


def _recorded(workspace: Workspace, kind: notes.Kind, note: Note, new: bool) -> api.Recorded:
    unknown = outdated.unknown_paths(workspace, [note]).items()
    reply = Reply(notices=[_no_such(*each) for each in unknown]) if unknown else Reply()
    return {**reply, **note.as_entry(), "new": new, "file": workspace.own(kind.file)}


def _no_such(name: str, meant: str) -> str:
    return f"There is no {shown(name)} here." + (f" Did you mean {shown(meant)}?" if meant else "")

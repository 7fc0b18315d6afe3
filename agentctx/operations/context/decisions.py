"""Recording, reviewing and mining decisions and gotchas."""

from agentctx.contextlayer import mining, notes, sync
from agentctx.contextlayer.entries import Note, Status
from agentctx.contextlayer.workspace import ARCHITECTURE
from agentctx.core import clock
from agentctx.operations.base import Context, Result
from agentctx.operations.context import checkouts, model_features

ASKED = 300  # Commits that a model is shown.
_KINDS = {"decisions": notes.DECISIONS, "gotchas": notes.GOTCHAS}


def decide(
    context: Context,
    text: str,
    reason: str = "",
    alternatives: str = "",
    about: str = "",
    repo: str | None = None,
    by_agent: bool = False,
) -> Result:
    workspace = checkouts.initialised(context, repo, by_agent)
    status = "Pending, proposed by an agent" if by_agent else "Accepted"
    fields = {"Date": _day(context, clock.now()), "Status": status, "Applies to": about}
    fields |= {"Reason": reason, "Alternatives considered": alternatives}
    note, new = notes.append(workspace, notes.DECISIONS, text, fields, pending=by_agent)
    return _plain(note) | {"new": new, "file": workspace.own(notes.DECISIONS.file)}


def gotcha(
    context: Context,
    text: str,
    why: str = "",
    instead: str = "",
    about: str = "",
    repo: str | None = None,
) -> Result:
    workspace = checkouts.initialised(context, repo)
    fields = {"Date": _day(context, clock.now()), "File / area": about}
    fields |= {"Why it exists": why, "Safe pattern": instead}
    note, new = notes.append(workspace, notes.GOTCHAS, text, fields)
    return _plain(note) | {"new": new, "file": workspace.own(notes.GOTCHAS.file)}


def list_notes(context: Context, kind: str, repo: str | None = None) -> Result:
    return {kind: list(map(_plain, notes.read(checkouts.initialised(context, repo), _KINDS[kind])))}


def review(context: Context, ids: list[str], approve: bool, repo: str | None = None) -> Result:
    workspace, day = checkouts.initialised(context, repo), _day(context, clock.now())
    status: Status = "accepted" if approve else "rejected"
    return {"decisions": list(map(_plain, notes.review(workspace, ids, status, day)))}


def mine(
    context: Context, days: int = 90, dry_run: bool = False, repo: str | None = None
) -> Result:
    """Adds them as pending. One that was rejected is not proposed again."""
    workspace = checkouts.initialised(context, repo)
    repository, known = workspace.require_repository(), notes.read(workspace, notes.DECISIONS)
    seen = {text for note in known for text in (note.title, note.field("source"))}
    since = max(0, clock.now() - days * clock.DAY) // 1000 if days else 0
    commits = mining.recent(repository, since)
    messages = {each.id: mining.without_trailers(each.message) for each in commits[:ASKED]}
    chosen = model_features.decisions(context, messages) if commits else None
    fresh = [
        each
        for each in mining.candidates(commits, chosen)
        if seen.isdisjoint([notes.one_line(each.title), f"commit {each.commit[:12]}"])
    ]
    found = []
    for each in fresh[-mining.MOST :]:
        fields = {"Date": _day(context, each.at * 1000), "Status": "Pending, from git history"}
        fields |= {
            "Applies to": ", ".join(mining.files_of(repository, each)),
            "Reason": each.reason,
        }
        fields |= {"Source": f"commit {each.commit[:12]}"}
        note = Note("", each.title, "pending", fields)
        if not dry_run:
            note = notes.append(workspace, notes.DECISIONS, each.title, fields, pending=True)[0]
        found.append(_plain(note))
    return {"decisions": found, "more": len(fresh) - len(found), "added": not dry_run}


def document(context: Context, name: str, repo: str | None = None) -> Result:
    workspace = checkouts.initialised(context, repo)
    if name == ARCHITECTURE:
        return {"text": sync.current_map(workspace)}
    return {"text": workspace.text(workspace.own(name))}


def _day(context: Context, at: int) -> str:
    return clock.local(at, context.zone).date().isoformat()


def _plain(note: Note) -> Result:
    return {
        "id": note.id,
        "title": note.title,
        "status": note.status,
        "about": note.places,
        "fields": note.fields,
        "text": note.prose,
    }

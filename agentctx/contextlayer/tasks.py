"""The current task, a slot for each task that is under way, and the history of tasks."""

import hashlib
import json
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from agentctx.api.tasks import PastTask
from agentctx.contextlayer import task_files
from agentctx.contextlayer.task_files import NO_TASK, additions, task_in
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import AgentctxError
from agentctx.core.text_files import lines_of

CURRENT, SESSION, HISTORY = "CURRENT_TASK.md", "session.json", "TASK_HISTORY.jsonl"
ASIDE = "local"  # The folder that takes a task's file whose usual place git tracks.
SLOT_LIFE = 24 * 3600  # Seconds.


def path_of(workspace: Workspace, file: str) -> str:
    """Return a task file's path: in ASIDE if git tracks the usual one, and would commit it."""
    name = workspace.own(file)
    return workspace.own(f"{ASIDE}/{file}") if workspace.tracks(name) else name


def current(workspace: Workspace) -> str:
    return task_in(_text(workspace, path_of(workspace, CURRENT)))


def saved(workspace: Workspace, task: str = "") -> str:
    """Return the text of this task's file, or the current task's. Empty if there is none."""
    text = _text(workspace, path_of(workspace, CURRENT))
    if task and task != task_in(text):
        text = _text(workspace, _slot(workspace, task))
    return text if task_in(text) else ""


def added_to(workspace: Workspace, task: str) -> str:
    """Return what a person has added to the task, in its slot or in the current task's file."""
    text = _text(workspace, path_of(workspace, CURRENT))
    first = additions(text) if task == task_in(text) else ""
    second = additions(_text(workspace, _slot(workspace, task)))
    return second if first in second else first if second in first else f"{first}\n\n{second}"


def current_targets(workspace: Workspace) -> list[str]:
    """Return the targets that have the current task."""
    return _listed(workspace, "targets")


def stale_targets(workspace: Workspace) -> list[str]:
    """Return the targets that may still have an ended task, as a hook could not change them."""
    return _listed(workspace, "left_in")


def set_stale_targets(workspace: Workspace, names: list[str]) -> None:
    if names != stale_targets(workspace):
        _save(workspace, _session(workspace) | {"left_in": names})


def begin(
    workspace: Workspace, task: str, brief: str, head: str, targets: list[str] | None
) -> list[str]:
    """Save a task, and return the files. An agent's (no targets) does not displace a person's."""
    state, before, slot = _session(workspace), current(workspace), _slot(workspace, task)
    displaces = task != before and not (targets is None and before and state.get("by") == "user")
    if displaces:
        _copy_to_slot(workspace)
    if displaces or (task != before and workspace.data(slot) is None):
        _record(workspace, task, slot)
    written = [path_of(workspace, CURRENT), slot] if displaces or task == before else [slot]
    text = task_files.composed(task, brief, added_to(workspace, task))
    for name in written:
        _write(workspace, name, text)
    if displaces or (task == before and targets is not None):
        by = "agent" if targets is None else "user"
        fresh = {"by": by, "head": head, "targets": targets or [], "last_slot": _slug(slot)}
        _save(workspace, _started(workspace, task) | fresh)
    _prune(workspace)
    return written


def extend(workspace: Workspace, task: str, sections: list[str]) -> None:
    """Add sections to this task, or to the current one."""
    if not (text := saved(workspace, task)):
        raise _no_task()
    task = task_in(text)
    known = added_to(workspace, task)
    added = "\n\n".join(filter(None, [known, *(s for s in sections if s not in f"{text}{known}")]))
    text = task_files.composed(task, task_files.brief_in(text), added)
    _write(workspace, _slot(workspace, task), text)
    if task == current(workspace):
        _write(workspace, path_of(workspace, CURRENT), text)


def prolong(workspace: Workspace) -> str:
    """Start the grace period anew, and return the task."""
    if not (task := current(workspace)):
        raise _no_task()
    _save(workspace, _session(workspace) | _started(workspace, task))
    return task


def adopt_cram_task(workspace: Workspace, head: str) -> None:
    """Make a task that cram-ai set last until the next commit."""
    if current(workspace) and "head" not in (state := _session(workspace)):
        _save(workspace, state | {"head": head})


def end_if_due(workspace: Workspace, head: str, committed_at: int) -> str:
    """End the task if the commit came after the grace period. Return the ended task."""
    state, task = _session(workspace), current(workspace)
    began, grace = state.get("set_at"), state.get("grace_seconds")
    if not isinstance(grace, int | float) or workspace.caller.variable("TASK_GRACE_SECONDS")[1]:
        grace = workspace.settings.task.grace_seconds
    due = isinstance(began, int | float) and committed_at + 1 > began + grace
    if not (task and due and state.get("head") != head):
        return ""
    _copy_to_slot(workspace)
    _write(workspace, path_of(workspace, CURRENT), NO_TASK)
    _save(workspace, {"last_slot": state.get("last_slot")})
    return task


def history(workspace: Workspace) -> list[PastTask]:
    """Return past tasks, newest first. A line that cannot be read is passed over."""
    found, files = [], map(workspace.own, (HISTORY, f"{ASIDE}/{HISTORY}"))
    for line in reversed([line for name in files for line in lines_of(workspace.text(name))]):
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            entry = {"ts": "", "slug": ""} | json.loads(line)
            ts, task, slug = (str(entry[key]) for key in ("ts", "task", "slug"))
            found.append(PastTask(ts=ts, task=task, slug=slug))
    return found


def _text(workspace: Workspace, name: str) -> str:
    """Return a file's text. Until a file in ASIDE exists, the tracked one stands in for it."""
    usual = name.replace(f"/{ASIDE}/", "/", 1)
    return workspace.text(usual if usual == name or workspace.data(name) is None else name)


def _write(workspace: Workspace, name: str, text: str) -> None:
    """Write a task's file. People write in it too, so a file that is not UTF-8 is left alone."""
    workspace.path(name, links=False)
    workspace.edit(name, lambda _, newline: text.replace("\n", newline), durable=False)


def _no_task() -> AgentctxError:
    return AgentctxError('No task is set. Set one with `agentctx task "..."` or get_context.')


def _started(workspace: Workspace, task: str) -> dict[str, Any]:
    grace = workspace.settings.task.grace_seconds
    return {"task": task, "set_at": time.time(), "grace_seconds": grace}


def _session(workspace: Workspace) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(_text(workspace, path_of(workspace, SESSION))), dict):
            return found
    return {}


def _listed(workspace: Workspace, key: str) -> list[str]:
    names = _session(workspace).get(key)
    return [*map(str, names)] if isinstance(names, list) else []


def _save(workspace: Workspace, state: dict[str, Any]) -> None:
    workspace.write(path_of(workspace, SESSION), json.dumps(state, indent=2) + "\n")


def _slot(workspace: Workspace, task: str) -> str:
    """Return the file in tasks/ that is this task's own. Tasks that begin alike get two."""
    slug = re.sub(r"[^a-z0-9]+", "-", task.lower())[:40].strip("-") or "unnamed"
    plain = path_of(workspace, f"tasks/{slug}.md")
    unique = path_of(workspace, f"tasks/{slug}-{_hash(task)}.md")
    if workspace.data(unique) is not None:
        return unique
    return plain if not (text := _text(workspace, plain)) or task_in(text) == task else unique


def _slug(slot: str) -> str:
    return slot.rpartition("/")[2].removesuffix(".md")


def _hash(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace")).hexdigest()[:8]


def _copy_to_slot(workspace: Workspace) -> None:
    """Copy the current task's file to its slot, so that nothing written in it is lost."""
    text = _text(workspace, path_of(workspace, CURRENT))
    if not (task := task_in(text)):
        if additions(text):
            workspace.write(path_of(workspace, f"tasks/unnamed-{_hash(text)}.md"), text)
        return
    slot, added = _slot(workspace, task), added_to(workspace, task)
    if added != additions(text):
        text = task_files.composed(task, task_files.brief_in(text), added)
    _write(workspace, slot, text)
    if not task_files.is_ours(text) and all(each["task"] != task for each in history(workspace)):
        _record(workspace, task, slot)


def _record(workspace: Workspace, task: str, slot: str) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    line = json.dumps({"ts": now, "task": task, "slug": _slug(slot)})
    name = path_of(workspace, HISTORY)
    workspace.path(name, links=False)
    workspace.edit(name, lambda old, end: f"{old.removesuffix(end)}{end}{line}{end}".lstrip(end))


def _prune(workspace: Workspace) -> None:
    """Delete old slots that hold nothing but what we wrote."""
    for path in workspace.path(workspace.own("tasks")).glob("*.md"):
        with suppress(OSError, AgentctxError):
            if time.time() - path.lstat().st_mtime > SLOT_LIFE:
                text = workspace.text(name := workspace.own(f"tasks/{path.name}"))
                if task_files.is_ours(text) and not (additions(text) or workspace.tracks(name)):
                    path.unlink()

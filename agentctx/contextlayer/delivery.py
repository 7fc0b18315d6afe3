"""Keeps the targets in step with the current task, so that no agent starts with an old one."""

from agentctx.contextlayer import ignores, targets, task_files, tasks
from agentctx.contextlayer.workspace import Workspace


def as_delivered(task: str, body: str, added: str) -> str:
    return "\n\n".join(filter(None, [task_files.heading(task), body, added]))


def begin(
    workspace: Workspace, task: str, body: str, head: str, chosen: list[str] | None
) -> list[str]:
    """Start a task, and return the files written. `chosen`, the targets, is None for an agent."""
    with workspace.changing():
        if not workspace.is_initialised:
            text = as_delivered(task, body, "")
            return [targets.deliver(workspace, name, text) for name in chosen or ()]
        ignores.protect_tasks(workspace)
        before, left = tasks.current_targets(workspace), tasks.stale_targets(workspace)
        if chosen is not None and task == tasks.current(workspace):
            chosen = list(dict.fromkeys(chosen + before))
        written = tasks.begin(workspace, task, body, head, chosen)
        tasks.set_stale_targets(workspace, left if chosen is None else [])
        if chosen is not None:
            written += _withdraw(workspace, [name for name in before + left if name not in chosen])
            written += _deliver(workspace)
    return list(dict.fromkeys(written))


def extend(workspace: Workspace, task: str, sections: list[str], to_targets: bool) -> None:
    with workspace.changing():
        ignores.protect_tasks(workspace)
        tasks.extend(workspace, task, sections)
        if to_targets:
            _deliver(workspace)


def end_if_due(workspace: Workspace, head: str, committed_at: int) -> tuple[str, list[str]]:
    """Return the task that the commit ends, if any, and the files it was taken out of."""
    before, left = tasks.current_targets(workspace), tasks.stale_targets(workspace)
    if not (ended := tasks.end_if_due(workspace, head, committed_at)):
        return "", []
    tasks.set_stale_targets(workspace, before + left)
    withdrawn = (targets.withdraw_after_commit(workspace, name) for name in before)
    return ended, [file for files in withdrawn for file in files]


def withdraw_ended(workspace: Workspace) -> list[str]:
    """Take ended tasks out of the targets that they were committed in. Return the files."""
    left = tasks.stale_targets(workspace)
    tasks.set_stale_targets(workspace, [])
    return _withdraw(workspace, left)


def _deliver(workspace: Workspace) -> list[str]:
    text = tasks.saved(workspace)
    whole = as_delivered(
        task_files.task_in(text), task_files.brief_in(text), task_files.additions(text)
    )
    names = [name for name in tasks.current_targets(workspace) if name in workspace.targets]
    return [targets.deliver(workspace, name, whole) for name in names]


def _withdraw(workspace: Workspace, names: list[str]) -> list[str]:
    return [file for name in names for file in targets.withdraw(workspace, name)]

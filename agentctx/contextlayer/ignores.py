"""What git must not see of the context folder: tasks, and files that are wholly generated.

The clone's exclude file has the rules, and so has the folder's .gitignore. The first holds on a
branch that removes the second; the second outranks a `!*.md` at the top of the repository.
"""

from contextlib import suppress

from agentctx.contextlayer import blocks, targets, tasks
from agentctx.contextlayer.workspace import ARCHITECTURE, FOLDERS, SYMBOLS, TARGETS, Workspace
from agentctx.core.errors import AgentctxError
from agentctx.core.git import ignoring

IGNORE = ".gitignore"
PRIVATE = [tasks.CURRENT, tasks.SESSION, tasks.HISTORY, "tasks/"]
# Files that git ignores only until a person writes in them.
SHAREABLE = [f"{FOLDERS[0]}/{ARCHITECTURE}", *(target.file for target in TARGETS.values())]


def exclude(workspace: Workspace) -> None:
    """Bring the clone's exclude file up to date. Nothing in the working tree changes."""
    generated = [*_symbols(workspace), *([] if _holds_own_text(workspace) else [ARCHITECTURE])]
    folder = workspace.path(workspace.folder)
    ignoring.exclude_within(folder, [*PRIVATE, f"{tasks.ASIDE}/", *generated])
    targets.exclude(workspace)
    if workspace.repository:
        ignoring.tidy(workspace.repository)


def overtake(workspace: Workspace) -> None:
    """Bring the exclude file up to date, and undo a `git add -A` that came before its first rules.

    Version 0.1 had only the .gitignore, which is gone on a branch from before `init`.
    """
    folder = workspace.path(workspace.folder)
    was_open = not (ignoring.has_rules(folder) or (folder / IGNORE).exists())
    exclude(workspace)
    if was_open:
        ignoring.unstage(folder, [*PRIVATE, *_symbols(workspace)])


def committed_by_accident(workspace: Workspace) -> str:
    """Return a warning if the history of tasks is in git on a branch without our .gitignore."""
    history = workspace.own(tasks.HISTORY)
    if workspace.tracks(workspace.own(IGNORE)) or not workspace.tracks(history):
        return ""
    names = " ".join(map(workspace.own, PRIVATE))
    return (
        f"Your tasks are in git on this branch. Before you push, run `git rm -r --cached "
        f"--ignore-unmatch {names}`, and amend the commit that added them."
    )


def write_rules(workspace: Workspace, name: str) -> bool:
    """Write our block of the .gitignore. It ignores itself unless others have written in it."""
    workspace.path(name, links=False)
    rules = [*PRIVATE, ".agentctx-*", *_symbols(workspace)]
    if not (workspace.tracks(name) or blocks.outside(workspace.text(name), name, blocks.COMMENTS)):
        the_map = f"!{ARCHITECTURE}" if _holds_own_text(workspace) else ARCHITECTURE
        rules += [the_map, f"{tasks.ASIDE}/", IGNORE]
    body = "\n".join(rules)
    return workspace.edit(
        name, lambda text, newline: blocks.with_block(text, newline, name, body, blocks.COMMENTS)
    )


def protect_tasks(workspace: Workspace) -> None:
    """Have git ignore the tasks' files, or raise. Call this before a task is saved."""
    exclude(workspace)
    with suppress(AgentctxError):
        if not workspace.tracks(name := workspace.own(IGNORE)):
            write_rules(workspace, name)
            if not blocks.outside(workspace.text(name), name, blocks.COMMENTS):
                return
    files = [tasks.CURRENT, tasks.SESSION, tasks.HISTORY, "tasks/any.md"]
    places = [tasks.path_of(workspace, file).partition("/")[2] for file in files]
    if seen := ignoring.exposed(workspace.path(workspace.folder), places):
        raise AgentctxError(
            f"git does not ignore {workspace.own(seen[0])}, and would commit your task. Add "
            f"`{''.join(seen[0].partition('/')[:2])}` to the end of {workspace.own(IGNORE)}."
        )


def _symbols(workspace: Workspace) -> list[str]:
    return [] if workspace.settings.sync.commit_symbols else [SYMBOLS]


def _holds_own_text(workspace: Workspace) -> bool:
    """Return whether a person has written in an untracked map.

    Such a map must not be ignored, as git overwrites ignored files without asking.
    """
    name = workspace.own(ARCHITECTURE)
    try:
        rest = blocks.outside(workspace.text(name), name, blocks.MARKDOWN, blocks.OVERVIEW)
        return rest not in ("", "# Architecture") and not workspace.tracks(name)
    except AgentctxError:
        return True

"""What a handoff needs beside the conversation: its subagents' edits, and the working tree."""

import os
from contextlib import suppress
from pathlib import Path

from agentctx.core.conversation import Conversation
from agentctx.core.git import command
from agentctx.core.git.ownership import repository_at
from agentctx.core.projects import place
from agentctx.router import files
from agentctx.router.sections import Surroundings
from agentctx.store.timelines import Timeline

_STATUS = "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"


def of(conversation: Conversation, subagents: list[Timeline], home: str) -> Surroundings:
    calls = (call for each in subagents for call in each.calls.values() if not each.failed(call))
    edited = [target.path for call in calls for target in call.targets if target.action == "edit"]
    root = _checkout(conversation, home)
    with suppress(command.GitError, OSError, ValueError):  # A brief is of use without git.
        if os.path.isabs(root) and (repository := repository_at(Path(root))):
            rows = command.fields(
                command.run(repository.root, *_STATUS, "--untracked-files=normal")
            )
            # The session's paths are as it spelt them, which may be through a link.
            cwd, real = conversation.cwd, os.path.realpath(conversation.cwd)
            states = {}
            for row in sorted(rows, key=lambda row: row.startswith("?")):
                path = f"{root}/{row[3:]}"
                # An empty new file is most likely the one that this brief is being written to.
                if row[0] != "?" or os.lstat(path).st_size:
                    inside = path.startswith(f"{real}/")
                    states[cwd + path.removeprefix(real) if inside else path] = _state(row[:2])
            branch = repository.git("branch", "--show-current")
            return Surroundings(edited, branch, states, os.path.isfile)
    return Surroundings(edited)


def _checkout(conversation: Conversation, home: str) -> str:
    """Return the checkout in which the session last edited, as it may have moved to a worktree."""
    start = place(conversation.cwd, home)
    folders = dict.fromkeys(
        os.path.dirname(path) for _, path in files.edits(conversation.entries)[::-1]
    )
    places = (place(folder, home) for folder in folders if os.path.isdir(folder))
    return next((each for each in places if each.project == start.project), start).checkout


def _state(letters: str) -> str:
    if "U" in letters or letters in ("AA", "DD"):
        return "in conflict"
    kind = "deleted" if "D" in letters else "new" if letters[0] in "A?" else "modified"
    return f"{kind}, staged" if letters[1] == " " else kind

"""Whether a `.git` is its folder's own. git clones none, but one in an archive can name any."""

import os
from pathlib import Path

from agentctx.core.git import command
from agentctx.core.git.repository import Repository
from agentctx.core.projects import origin


def repository_at(root: Path) -> Repository | None:
    """Return the folder's repository; None if `.git` is missing or another checkout's."""
    repository = Repository(root)
    return repository if (root / ".git").exists() and _is_own(repository) else None


def _is_own(repository: Repository) -> bool:
    if repository.common != repository.private:
        return origin(str(repository.root / ".git")) is not None
    if repository.private == repository.root / ".git" and not repository.private.is_symlink():
        return True
    private, root = (Path(os.path.realpath(p)) for p in (repository.private, repository.root))
    if private.is_relative_to(root):
        return True
    # A submodule's folder names its working tree. One made by --separate-git-dir names none.
    asked = "config", "-z", f"--file={private}/config", "--get-regexp", r"^core\.(worktree|bare)$"
    rows = command.fields(command.run(Path("/"), *asked, check=False))
    stated = dict(row.partition("\n")[::2] for row in rows)
    if "core.worktree" in stated:
        return Path(os.path.realpath(private / stated["core.worktree"])) == root
    return private.name != ".git" and stated.get("core.bare") != "true"

"""Which learned gotchas the user has approved or rejected. It is kept outside the repository."""

from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import make_private


def judged(workspace: Workspace) -> set[str]:
    """Return the ids that have a verdict."""
    try:
        text = (workspace.folders.data / "lessons" / workspace.key).read_text(errors="replace")
    except FileNotFoundError:
        return set()
    return {line.partition(" ")[0] for line in text.splitlines()}


def record(workspace: Workspace, id: str, verdict: str) -> None:
    make_private(folder := workspace.folders.data / "lessons")
    try:
        with (folder / workspace.key).open("a") as file:
            file.write(f"{id} {verdict}\n")
    except OSError as error:
        raise AgentctxError(
            f"Cannot write in {folder}: {error.strerror}. Check its permissions and the free space."
        ) from error

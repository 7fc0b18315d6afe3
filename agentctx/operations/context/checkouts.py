"""The checkout that an operation on a repository's files is about."""

import os

from agentctx.contextlayer import enrolment
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.operations.base import Context


def workspace(context: Context, repo: str | None = None) -> Workspace:
    folder = context.caller.absolute(repo or ".")
    if not os.path.isdir(folder):
        raise UsageError(f"{repo or folder} is not a folder. Give the path of a repository.")
    return Workspace(folder, context.caller, context.settings, context.folders, context.client)


def initialised(context: Context, repo: str | None, by_agent: bool = False) -> Workspace:
    """Return a workspace that has the context folder.

    A clone may bring the folder with it, so an agent also needs the user to have enrolled it.
    """
    found = workspace(context, repo)
    found.require_folder()
    if by_agent and not enrolment.is_enrolled(found):
        raise AgentctxError(
            f"Nothing was written: {found.root} is not enrolled. "
            "Ask the user to run `agentctx init`."
        )
    return found


def head(found: Workspace) -> str:
    return found.repository.head() if found.repository else ""

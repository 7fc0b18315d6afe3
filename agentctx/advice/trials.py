"""The referee's command that compares runs with and without a change."""

import os
import shlex

from agentctx.core.agents import AGENTS


def trial(agent: str, project: str | None, arms: list[str]) -> str | None:
    """Return a command that runs the arms on tasks from the project's history.

    The first such command mines the tasks. Returns None if the referee cannot run the agent.
    """
    if not AGENTS[agent].has_runner:
        return None
    folder = os.path.join(project or "", "rig-corpus")
    corpus = os.path.join(folder, "corpus.json")
    mine = ["agentctx", "rig", "mine", *(["--repo", project] if project else []), "--out", folder]
    run = ["agentctx", "rig", corpus, "--runner", agent, "--arms", *arms]
    return f"test -f {shlex.quote(corpus)} || {shlex.join(mine)} && {shlex.join(run)}"

"""The referee's command that compares runs with and without a change."""

import shlex

from agentctx.core.agents import AGENTS


def trial(agent: str, project: str | None, arms: list[str]) -> str:
    """Return a command that mines tasks from the project's history, and runs the arms on them."""
    mine = ["agentctx", "rig", "mine", *(["--repo", project] if project else [])]
    runner = [agent] if AGENTS[agent].has_runner else ["command", "--command", "YOUR_SCRIPT"]
    run = ["agentctx", "rig", "rig-corpus/corpus.json", "--runner", *runner, "--arms", *arms]
    return f"{shlex.join([*mine, '--out', 'rig-corpus'])} && {shlex.join(run)}"

"""Claude Code, with a settings folder of its own that has the user's login and nothing else."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentctx.api.rig import Means
from agentctx.connect.agents import claude_files
from agentctx.core.text_files import text_of
from agentctx.ingest.discovery import Root
from agentctx.models.access import Setup
from agentctx.rig.runners.runner import (
    Assignment,
    Outcome,
    linked_login,
    metered,
    not_installed,
    outcome_of,
)

INSTRUCTIONS = "CLAUDE.md"

_ACCOUNT = ("oauthAccount", "primaryApiKey", "customApiKeyResponses", "hasCompletedOnboarding")
_ACCESS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "model", "effortLevel")
# Not the bypass mode: that adds a reminder which steers the model towards the shell.
_ALLOWED = "Bash Read Edit Write NotebookEdit Glob Grep Agent Task".split()


def lacks(means: Means, setup: Setup) -> str:
    return not_installed("claude")


def run(job: Assignment) -> Outcome:
    theirs, own = claude_files(job.setup.caller), job.private / "claude"
    own.mkdir()
    settings = _loaded(theirs.settings)
    account = _loaded(theirs.account)
    (own / ".claude.json").write_text(json.dumps({k: account[k] for k in _ACCOUNT if k in account}))
    (own / "settings.json").write_text(
        json.dumps({k: settings[k] for k in _ACCESS if k in settings} | job.settings)
    )
    # As variables, which an arm's own can override.
    env = {name: str(value) for name, value in (settings.get("env") or {}).items()} | job.env
    if job.subagent_model:
        env["CLAUDE_CODE_SUBAGENT_MODEL"] = job.subagent_model
    if job.effort:
        env["CLAUDE_CODE_EFFORT_LEVEL"] = job.effort
    env |= {"CLAUDE_CONFIG_DIR": str(own), "DISABLE_AUTOUPDATER": "1"}
    # Says where the login is kept, which on macOS is the keychain. Older versions need the link.
    env.setdefault(
        "CLAUDE_SECURESTORAGE_CONFIG_DIR", job.setup.caller.location("CLAUDE_CONFIG_DIR")
    )
    allowed = ",".join([*_ALLOWED, *(f"mcp__{name}" for name in job.servers)])
    argv = ["claude", "--print", "--output-format=json", "--permission-mode=dontAsk"]
    argv += [f"--allowedTools={allowed}", "--strict-mcp-config"]
    argv += [f"--mcp-config={job.server_file()}"]
    argv += [f"--model={job.means.model}"] if job.means.model else []
    root = Root("claude", str(own / "projects"))
    with linked_login(theirs.folder / ".credentials.json", own / ".credentials.json"):
        ended = metered(job, root, argv, env)
    reply = ""
    with suppress(ValueError, KeyError, TypeError):
        reply = str(json.loads(ended.output)["result"])
    return outcome_of(job, root, ended, reply)


def _loaded(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(text_of(path.read_bytes())))
    return {}

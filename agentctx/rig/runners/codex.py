"""Codex, with a home of its own that has the user's login, model and sandbox, and nothing else."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from agentctx.api.rig import Means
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

INSTRUCTIONS = "AGENTS.md"

_KEPT = """model model_provider model_providers model_reasoning_effort openai_base_url
chatgpt_base_url cli_auth_credentials_store sandbox_mode analytics""".split()
_QUIET = {"check_for_update_on_startup": False, "features": {"plugins": False, "apps": False}}


def lacks(means: Means, setup: Setup) -> str:
    return not_installed("codex")


def run(job: Assignment) -> Outcome:
    theirs, own = Path(job.setup.caller.location("CODEX_HOME")), job.private / "codex"
    own.mkdir()
    config: dict[str, Any] = {"sandbox_mode": "workspace-write", **_QUIET}
    with suppress(OSError, ValueError):
        given = tomllib.loads(text_of((theirs / "config.toml").read_bytes()))
        config |= {key: given[key] for key in _KEPT if key in given}
    if config["sandbox_mode"] == "read-only":
        config["sandbox_mode"] = "workspace-write"
    if job.subagent_model:
        config["agents"] = {"default_subagent_model": job.subagent_model}
    if job.effort:
        config["model_reasoning_effort"] = job.effort
    # Codex does not wait for a server unless it is required.
    waited = {"required": True, "startup_timeout_sec": 60, "default_tools_approval_mode": "approve"}
    config["mcp_servers"] = {n: msgspec.to_builtins(s) | waited for n, s in job.servers.items()}
    (own / "config.toml").write_text(tomlkit.dumps(config | job.settings), "utf-8")
    last = job.private / "reply.txt"
    argv = ["codex", "exec", f"--output-last-message={last}"]
    argv += [f"--model={job.means.model}", "-"] if job.means.model else ["-"]
    root = Root("codex", str(own / "sessions"))
    with linked_login(theirs / "auth.json", own / "auth.json"):
        ended = metered(job, root, argv, job.env | {"CODEX_HOME": str(own)})
    reply = text_of(last.read_bytes()) if last.exists() else ""
    return outcome_of(job, root, ended, reply)

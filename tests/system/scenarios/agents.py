"""Runs a real agent against the scripted model."""

import json
import os
import re

from scripted_model import ScriptedModel
from steps import HOME, STAGE, run, write

CODEX = """model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = {plugins = false, apps = false}

[model_providers.scripted]
name = "scripted"
base_url = "URL/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""
QUIET = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
# Without these, on a busy machine, an agent sends its first request before our server has started.
CLAUDE_WAITS = {"CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "120000", "MCP_TIMEOUT": "120000"}
CODEX_WAITS = [
    f"--config=mcp_servers.agentctx.{each}" for each in ("required=true", "startup_timeout_sec=120")
]


def spelt(agent, name, given):
    """A call is "shell", "read", or one of our tools."""
    if agent == "claude":
        own = {"shell": ("Bash", {"command": given}), "read": ("Read", {"file_path": given})}
        return own.get(name, (f"mcp__agentctx__{name}", given))
    if name in ("shell", "read"):
        name, given = "exec_command", {"cmd": given if name == "shell" else f"cat {given}"}
    else:
        name = f"mcp__agentctx__{name}"
    return "exec", f"text(await tools.{name}({json.dumps(given)}));"


def environment(agent, model):
    if agent == "claude":
        server = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy"}
        return os.environ | QUIET | CLAUDE_WAITS | server
    config = HOME / ".codex/config.toml"
    text = config.read_text() if config.exists() else ""
    text = text if "scripted" in text else CODEX + text
    write(config, re.sub(r'base_url = ".*"', f'base_url = "{model.url}/v1"', text).encode())
    return os.environ | {"SCRIPTED_KEY": "dummy"}


def converse(agent, calls, folder, metered=False):
    """Returns the model, which has the bill."""
    model = ScriptedModel([spelt(agent, *call) for call in calls], metered)
    args = ["-p", "Go on.", "--model", "claude-sonnet-4-6", "--dangerously-skip-permissions"]
    if agent == "codex":
        args = ["exec", "--dangerously-bypass-approvals-and-sandbox", "Go on."]
        if (config := HOME / ".codex/config.toml").exists() and "agentctx" in config.read_text():
            args[1:1] = CODEX_WAITS
    run(STAGE / "node_modules/.bin" / agent, *args, cwd=folder, env=environment(agent, model))
    return model

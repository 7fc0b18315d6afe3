"""Installs the plugin in the real Claude Code, first without the program and then with it.

Prints what the model was sent and given. The marketplace is staged in `market`.
"""

import json
import shutil

from agents import CLAUDE_WAITS
from lab import Lab
from steps import HOME, STAGE, agentctx, run

CLAUDE, LINK = STAGE / "node_modules/.bin/claude", HOME / ".local/bin/agentctx"
TOOL = "mcp__plugin_agentctx_agentctx__get_usage"
lab, market = Lab("claude"), shutil.copytree(STAGE / "market", HOME / "the market")
lab.env |= CLAUDE_WAITS


def session(*calls):
    """Return what Claude Code printed, its first request's size and text, and the results."""
    model, start = lab.model, len(lab.model.ledger)
    model.steps["main"] += [[call] for call in calls]
    command = lab.agent.command("Why was today so expensive?", None, lab.model_name)
    flags = "--output-format=stream-json", "--verbose", "--include-hook-events"
    events = list(map(json.loads, run(*command, *flags, cwd=lab.project, env=lab.env).splitlines()))
    return {
        "servers": [s["status"] for event in events for s in event.get("mcp_servers", ())],
        "hooks": [event for event in events if event.get("subtype") == "hook_response"],
        "tokens": model.ledger[start]["context"],
        "request": "\n".join(block.text for block in model.requests[start]),
        "results": "\n".join(
            block.text for block in model.requests[-1][len(model.requests[start]) :]
        ),
    }


for path in market, market / "plugin":
    run(CLAUDE, "plugin", "validate", path, "--strict", env=lab.env)
seen = {"bare": session()}
run(CLAUDE, "plugin", "marketplace", "add", market, env=lab.env)
run(CLAUDE, "plugin", "install", "agentctx@agentctx", env=lab.env)
seen["missing"] = session(lab.agent.shell("agentctx audit"))

LINK.parent.mkdir(parents=True, exist_ok=True)
LINK.symlink_to(STAGE / "venv/bin/agentctx")
seen["installed"] = session(
    (TOOL, {}),
    ("Skill", {"skill": "agentctx:agentctx"}),
    lab.agent.shell("agentctx fix apply plan --yes"),
)
seen["guarded"] = len(list(HOME.glob(".local/state/agentctx/guard/claude/*-*")))
seen["applied"] = (lab.project / ".claude").exists()

run(CLAUDE, "plugin", "disable", "agentctx@agentctx", env=lab.env)
agentctx("connect", "claude", "--guard", "--yes")
run(CLAUDE, "plugin", "enable", "agentctx@agentctx", env=lab.env)
seen["both"] = session()
print(json.dumps(seen))

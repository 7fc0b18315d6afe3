"""Runs a real agent before and after `agentctx setup`, has it use the skill, and undoes the setup.

Prints the tokens that the first request gained, and what the model was given.
"""

import json
import sys

from agents import CLAUDE_WAITS, CODEX_WAITS
from lab import Lab, work
from steps import HOME, STAGE, agentctx

lab = Lab(name := sys.argv[1])
lab.env |= CLAUDE_WAITS
PROGRAM, SKILL = STAGE / "venv/bin/agentctx", ".agents/skills/agentctx/SKILL.md"
LOADING = {
    "claude": ("Skill", {"skill": "agentctx"}),
    "codex": lab.agent.read(HOME / SKILL),
    "gemini": ("activate_skill", {"name": "agentctx"}),
}


def session(*calls):
    """Return the tokens of the first request, and the text of the last."""
    start = len(lab.model.ledger)
    lab.ask("Why was today so expensive?", [[call] for call in calls])
    turns = [n for n, row in enumerate(lab.model.ledger) if n >= start and row["kind"] == "turn"]
    return lab.model.ledger[turns[0]]["context"], lab.model.requests[turns[-1]]


def settings():
    patterns = ".*/settings.json", ".codex/*.toml", ".codex/hooks.json", ".agents", ".claude/skills"
    found = (path for pattern in patterns for path in HOME.glob(pattern))
    return {path: path.is_file() and path.read_bytes() for path in found}


lab.play(work(1, 12, [("shell", 28_000)]))  # So that there is a fix to offer.
bare, before = session()[0], settings()
agentctx("setup", "--yes", cwd=lab.project)
if name == "codex":
    command = lab.agent.command
    lab.agent.command = lambda *given: [*command(*given)[:2], *CODEX_WAITS, *command(*given)[2:]]
asking = (lab.agent.shell(f"{PROGRAM} {line}") for line in ("fix plan", "fix apply plan --yes"))
tokens, request = session(LOADING[name], *asking)
agentctx("setup", "--undo", "--yes")
seen = {"added": tokens - bare, "restored": settings() == before}
print(json.dumps(seen | {"sent": "\n".join(block.text for block in request)}))

"""Works with a real agent whose made-up subscription fills up, until a request is refused.

Prints what the server said of the limits, and what agentctx made of them.
"""

import json
import sys
import time
from contextlib import suppress

from lab import Lab, work
from steps import agentctx
from terminal import Terminal

lab = Lab(sys.argv[1])
model, now = lab.model, int(time.time())
RESETS = {300: now + 4 * 3600, 10_080: now + 3 * 86_400}
seen = {"resets": RESETS}


def used():
    turns = sum(row["kind"] == "turn" for row in model.ledger)
    return {300: 100 if model.refusal else 20 + 6 * turns, 10_080: 40 + turns}


def claude_headers():
    said = {"status": "rejected" if model.refusal else "allowed", "reset": RESETS[300]}
    said["representative-claim"] = "five_hour"
    for name, minutes in ("5h", 300), ("7d", 10_080):
        said |= {f"{name}-utilization": used()[minutes] / 100, f"{name}-reset": RESETS[minutes]}
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in said.items()}


def codex_headers():
    said = {}
    for name, minutes in ("primary", 300), ("secondary", 10_080):
        said |= {f"{name}-used-percent": used()[minutes], f"{name}-window-minutes": minutes}
        said[f"{name}-reset-at"] = RESETS[minutes]
    return {f"x-codex-{name}": value for name, value in said.items()}


def windows():
    return json.loads(agentctx("limits", "--json"))["windows"]


def look(when):
    seen[when] = windows()
    seen[f"sent {when}"] = used()


steps = work(1, 4, [("read", 8000)])
if lab.agent.key == "codex":
    model.headers = codex_headers
    lab.play(steps)
    look("before")
    model.refusal = {"error": {"type": "usage_limit_reached", "resets_at": RESETS[300]}}
    with suppress(AssertionError):
        lab.ask("One too many.")
else:
    model.headers = claude_headers
    lab.env["CLAUDE_CODE_OAUTH_TOKEN"] = lab.env.pop("ANTHROPIC_API_KEY")
    lab.write(".claude/settings.json", {"skipDangerousModePermissionPrompt": True})
    agentctx("connect", "claude", "--statusline", "--yes")
    agentctx("daemon", "start")  # Alone on a busy machine, the status line gives up unrecorded.
    terminal = Terminal(lab)
    terminal.wait("bypass permissions")
    model.steps["main"] += [*lab.spelt(steps[0]), ["All read."]]
    terminal.enter("Read them.")
    terminal.wait("All read.")
    terminal.wait(f"5h {used()[300]}%")
    terminal.wait(lambda: used()[300] in [round(each["used_percent"]) for each in windows()])
    look("before")
    model.refusal = {"type": "error", "error": {"type": "rate_limit_error", "message": "Limit"}}
    terminal.enter("One too many.")
    terminal.wait(lambda: '"refused": true' in agentctx("limits", "--json"))
look("after")
print(json.dumps(seen))

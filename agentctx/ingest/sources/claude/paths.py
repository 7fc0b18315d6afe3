"""Where Claude Code keeps its transcripts, also when the desktop app or Xcode runs it."""

import os

from agentctx.core.caller import Caller
from agentctx.ingest.sources import places

# The desktop app gives each task a folder here, with a `.claude` beside the user's files.
_TASKS = b"/local-agent-mode-sessions/"
_BESIDE_TASK = _TASKS + rb".*/local_[^/]+/(?!\.claude(/projects(/|$)|$))"
_NO_TRANSCRIPTS = rb"/tool-results$|" + _BESIDE_TASK


def _roots(caller: Caller) -> list[str]:
    homes = _named_homes(caller) or [
        caller.place("~/.claude"),
        caller.place("$XDG_CONFIG_HOME/claude"),
    ]
    found = [f"{home}/projects" for home in (*homes, *places.in_xcode(caller, "ClaudeAgentConfig"))]
    apps = (f"{folder}/Claude" for folder in places.app_folders(caller))
    return found + [f"{app}/local-agent-mode-sessions" for app in apps if os.path.isdir(app)]


def _named_homes(caller: Caller) -> list[str]:
    """Return the homes in CLAUDE_CONFIG_DIR. Users list several, as other counters allow."""
    home = caller.location("CLAUDE_CONFIG_DIR")
    if "," not in home or os.path.isdir(home):
        return [home] if home else []
    names = caller.env["CLAUDE_CONFIG_DIR"].split(",")
    return [caller.absolute(name.strip()) for name in names if name.strip()]


def _holds(path: bytes) -> bool:
    _, in_task, rest = path.partition(_TASKS)
    return places.is_log(path) and (not in_task or b"/.claude/projects/" in rest)


PLACES = places.Places(
    _roots, lambda home: [f"{home}/projects"], _holds, skips=places.matching(_NO_TRANSCRIPTS)
)

"""The guard's hook, called as an agent calls it."""

import json
import subprocess
from datetime import timedelta

from freezegun import freeze_time

from agentctx.cli.guard import Hook
from agentctx.core.agents import AGENTS
from tests.support.transcripts import Claude, Codex, Gemini

KEYS = {Claude: "claude", Codex: "codex", Gemini: "gemini"}
STOP = '[alerts.budget]\naction = "stop"\n'


def large(tokens=300_000, hourly=False, **more):
    """Return a session that began with 10,000 tokens, and whose last request had `tokens`."""
    session = Claude(**more).prompt("").turn(hourly=hourly)
    session.pending = tokens - session.context
    return session.prompt("").turn(hourly=hourly)


def event(home, session, name=None, **fields):
    """Write the session's transcript, and return an event of it: by default, a prompt."""
    name = name or AGENTS[KEYS[type(session)]].guard.prompt
    where = {"session_id": session.id, "transcript_path": str(home.add(session))}
    return where | {"hook_event_name": name, "cwd": session.cwd, "prompt": "Go on."} | fields


def hook(home, session, name=None, minutes=0, process="7", **fields):
    """Return the hook's answer, that many minutes after the session's last line."""
    given = event(home, session, name, **fields)
    with freeze_time(session.now + timedelta(minutes=minutes), tick=True):
        called = Hook(given, KEYS[type(session)], str(home.folders.settings), process)
        answer = called.answer()
        return answer if called.finish() else {}


def through_shell(home, given):
    """Run the command that `connect claude --guard` wrote, and return what it printed."""
    hooks = json.loads((home.path / ".claude/settings.json").read_text())["hooks"]
    done = subprocess.run(
        ["/bin/sh", "-c", hooks[given["hook_event_name"]][-1]["hooks"][0]["command"]],
        input=json.dumps(given),
        env=home.env,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout

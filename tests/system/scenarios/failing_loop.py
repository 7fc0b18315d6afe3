"""Claude Code repeats a failing command, and cannot finish until dunst has shown something."""

import json
import subprocess
import time

from agents import environment, spelt
from scripted_model import ScriptedModel
from steps import HOME, STAGE, agentctx, run, status, until, write

ATTEMPTS = 8
APP = HOME / "<b>app"  # The notification names the project, and must show this as text.


class Stubborn(ScriptedModel):
    asked = 0
    seconds = None

    def choose(self, body):
        self.asked += 1
        if self.asked == 5:  # The request that carries the fourth failure.
            started = time.monotonic()
            until(lambda: int(run("dunstctl", "count", "displayed")))
            self.seconds = time.monotonic() - started
        return super().choose(body)


subprocess.Popen(["dunst"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
until(lambda: subprocess.run(["dunstctl", "count"], capture_output=True).returncode == 0)
write(".config/agentctx/settings.toml", b'[alerts]\nquiet_hours = ""\n')
write(APP / "check.sh", b"echo broken >&2; exit 1\n")
(HOME / ".claude/projects").mkdir(parents=True)
agentctx("daemon", "start")

model = Stubborn([spelt("claude", "shell", "sh check.sh")] * ATTEMPTS)
args = ["-p", "Go on.", "--model", "claude-sonnet-4-6", "--dangerously-skip-permissions"]
run(STAGE / "node_modules/.bin/claude", *args, cwd=APP, env=environment("claude", model))

until(lambda: status()["requests"] >= model.bill["requests"])
until(lambda: f"failed {ATTEMPTS} times" in agentctx("alerts"))
run("dunstctl", "close-all")
(history,) = json.loads(run("dunstctl", "history"))["data"]
shown = [{key: each[key]["data"] for key in ("summary", "body")} for each in history]
print(json.dumps({"shown": shown, "seconds": model.seconds}))

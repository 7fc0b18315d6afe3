import json
import os
import subprocess

from steps import HOME, agentctx, run, status, until, write
from transcripts import Claude

from agentctx.service import notify

subprocess.Popen(["dunst"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
until(lambda: subprocess.run(["dunstctl", "count"], capture_output=True).returncode == 0)
write(".claude/projects/p/s.jsonl", Claude().turn().data)
write("browser", b'#!/bin/sh\necho "$1" > ~/opening && mv ~/opening ~/opened\n')
(HOME / "browser").chmod(0o755)
agentctx("daemon", "start", env=os.environ | {"BROWSER": str(HOME / "browser")})
agentctx("digest", "--days", "0", "--send")
assert status()["failed_deliveries"] == []
run("dunstctl", "action")  # As a click does.
until((HOME / "opened").exists)
assert (HOME / "opened").read_text() == f"file://{HOME}/.cache/agentctx/report.html\n"
assert "all projects, all time" in (HOME / ".cache/agentctx/report.html").read_text()
notify.desktop("Markup", "<b>R&D</b>")
run("dunstctl", "close-all")
(history,) = json.loads(run("dunstctl", "history"))["data"]
print(json.dumps([{key: each[key]["data"] for key in ("summary", "body")} for each in history]))

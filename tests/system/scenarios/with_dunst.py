import json
import subprocess

from steps import agentctx, run, status, until, write
from transcripts import Claude

from agentctx.service import notify

subprocess.Popen(["dunst"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
until(lambda: subprocess.run(["dunstctl", "count"], capture_output=True).returncode == 0)
write(".claude/projects/p/s.jsonl", Claude().turn().data)
agentctx("daemon", "start")
agentctx("digest", "--days", "0", "--send")
assert status()["failed_deliveries"] == []
notify.desktop("Markup", "<b>R&D</b>")
run("dunstctl", "close-all")
(history,) = json.loads(run("dunstctl", "history"))["data"]
print(json.dumps([{key: each[key]["data"] for key in ("summary", "body")} for each in history]))

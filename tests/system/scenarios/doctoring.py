import json
import os
import subprocess
import sys

from steps import HOME, STAGE, agentctx, run, status, until, write
from transcripts import Claude

CHECKS = "permissions,store,service,daemon,service-roots,watches,mcp"


def failing(*flags):
    command = [STAGE / "venv/bin/agentctx", "doctor", "--json", "--only", CHECKS, *flags]
    checks = json.loads(subprocess.run(command, capture_output=True).stdout)["checks"]
    failed = [each for each in checks if each["status"] == "fail"]
    print(failed, file=sys.stderr)
    return [each["id"] for each in failed]


agentctx("daemon", "install")
assert failing() == []

os.environ["CLAUDE_CONFIG_DIR"] = moved = f'{HOME}/100% "real" $work'
write(f"{moved}/projects/p/s.jsonl", Claude().turn().data)
assert (failing(), failing("--fix")) == (["service-roots"], [])
until(lambda: status()["requests"] == 1)
assert (status()["under"], status()["serves_caller"]) == ("systemd", True)
print("realigned")

run("systemctl", "--user", "stop", "agentctx.service")
assert (failing(), status()["running"]) == (["daemon"], False)  # Its socket was not touched.
unit = HOME / ".config/systemd/user/agentctx.service"
unit.write_text((sound := unit.read_text()).replace(f"{STAGE}/venv", "/gone"))
run("systemctl", "--user", "daemon-reload")
assert (failing(), failing("--fix")) == (["service", "daemon"], [])
assert (unit.read_text(), status()["under"]) == (sound, "systemd")
print("repointed")

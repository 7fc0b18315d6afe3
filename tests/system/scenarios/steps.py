"""What the scenarios share. They run only inside the sandbox."""

import json
import os
import subprocess
import time
from pathlib import Path

STAGE = Path(__file__).resolve().parent
HOME = Path.home()
assert (str(HOME), os.getuid()) == ("/home/dev", 61234), "run this through the sandbox"


def run(*command, **more):
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, **more
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def agentctx(*args, **more):
    return run(STAGE / "venv/bin/agentctx", *args, **more)


def status():
    return json.loads(agentctx("daemon", "status", "--json"))


def write(path, data):
    (HOME / path).parent.mkdir(parents=True, exist_ok=True)
    (HOME / path).write_bytes(data)


def until(condition):
    deadline = time.monotonic() + 180
    while not (value := condition()):
        assert time.monotonic() < deadline, agentctx("daemon", "logs")
        time.sleep(0.1)
    return value

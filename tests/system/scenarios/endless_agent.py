"""A real agent that would never finish is ended by the rig's budget, and by the rig's death."""

import json
import subprocess
import sys

import psutil
from agents import environment, spelt
from scripted_model import ScriptedModel
from steps import HOME, STAGE, until, write

agent = sys.argv[1]


class Model(ScriptedModel):
    def choose(self, body):
        return spelt(agent, "shell", "sleep 0.5")


def agents_left():
    """Claude Code's path shows only as its program, and that of Codex's launcher as an argument."""
    found = (each.info for each in psutil.process_iter(["exe", "cmdline"], ad_value=""))
    return [each for each in found if "node_modules" in f"{each['exe']} {each['cmdline']}"]


write("corpus/corpus.json", json.dumps([{"id": "t", "prompt": "Go", "answer": "42"}]).encode())
model = Model([])
env = environment(agent, model)
env["PATH"] = f"{STAGE}/node_modules/.bin:{env['PATH']}"
rig = [STAGE / "venv/bin/agentctx", "rig", HOME / "corpus/corpus.json", "--runner", agent]
rig += ["--arms", "baseline", "--yes", "--json"]

stopped = subprocess.run([*rig, "--max-usd", "0.02"], env=env, capture_output=True, timeout=120)
assert stopped.stdout, stopped.stderr
outcome = json.loads(stopped.stdout) | {"requests": model.bill["requests"]}
running = subprocess.Popen(rig, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
until(lambda: model.bill["requests"] > outcome["requests"] + 1 and agents_left())
running.kill()
until(lambda: not agents_left())
print(json.dumps(outcome))

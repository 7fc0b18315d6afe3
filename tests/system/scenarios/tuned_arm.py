"""Runs a rig with the arm that stands for a cap, and prints the size of a result in each arm."""

import json
import sys

from lab import Lab
from steps import HOME, STAGE, agentctx

from agentctx.core.caller import Caller
from agentctx.ingest import parsers
from agentctx.ingest.sources.tuning import Cap, Where

lab, sizes = Lab(sys.argv[1]), {}
change = parsers.settings(lab.agent.key).change(Where(Caller("/", str(HOME), {}), None), Cap(8000))
keys = {setting.path[0]: setting.value for setting in change.settings}
lab.write("arms.json", {"offered": change.arm, "keys": {"settings": keys}})
lab.write("corpus/fixture/pot.txt", "")
task = {"id": "one", "prompt": "Go on.", "fixture": "fixture", "check": ["test", "-s", "pot.txt"]}
lab.write("corpus/corpus.json", [task])
env = lab.env | {"PATH": f"{STAGE}/node_modules/.bin:{lab.env['PATH']}"}
for arm in ("baseline", "offered", "keys"):
    lab.model.steps["main"].append([lab.agent.shell("seq 5000")])
    given = "--runner", lab.agent.key, "--arms", arm, "--arms-file", HOME / "arms.json"
    agentctx("rig", HOME / "corpus/corpus.json", *given, "--repeats", "1", "--yes", env=env)
    sizes[arm] = max(len(b.text) for b in lab.model.requests[-1] if b.role == "result")
print(json.dumps(sizes))

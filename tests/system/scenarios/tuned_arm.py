"""tuned_arm.py AGENT ARM...: runs a rig with each arm, and prints what the real agent then sent.

The arm `cap` is the one that the follow-up of an output cap names.
"""

import json
import sys

from lab import Lab
from steps import HOME, STAGE, agentctx

from agentctx.core.caller import Caller
from agentctx.ingest import parsers
from agentctx.ingest.sources.tuning import Cap, Where

lab = Lab(sys.argv[1])
change = parsers.settings(lab.agent.key).change(Where(Caller("/", str(HOME), {}), None), Cap(8000))
task = {"id": "one", "prompt": "Go on.", "fixture": "fixture", "check": ["test", "-s", "pot.txt"]}
lab.write("corpus/corpus.json", {"tasks": [task], "arms": {"cap": change.arm}})
lab.write("corpus/fixture/pot.txt", "")
env = lab.env | {"PATH": f"{STAGE}/node_modules/.bin:{lab.env['PATH']}"}


def sent_under(arm):
    first = len(lab.model.ledger)
    lab.model.steps["main"] += [*lab.agent.delegate(), [lab.agent.shell("seq 5000")]]
    given = "--runner", lab.agent.key, "--model", lab.model_name, "--arms", arm, "--repeats", "1"
    agentctx("rig", HOME / "corpus/corpus.json", *given, "--yes", env=env)
    turns = [row for row in lab.model.ledger[first:] if row["kind"] == "turn"]
    results = (block.text for block in lab.model.requests[-1] if block.role == "result")
    return {
        "main": sorted({row["model"] for row in turns if row["thread"] == "main"}),
        "subagent": sorted({row["model"] for row in turns if row["thread"] == "subagent"}),
        "effort": sorted({row["effort"] for row in turns if row["thread"] == "main"}),
        "longest_result": round(max(map(len, results)), -2),
    }


print(json.dumps([*map(sent_under, sys.argv[2:])]))

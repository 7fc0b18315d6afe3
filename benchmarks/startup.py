"""The tokens that the plugin, or `agentctx setup`, adds to a real agent's first request.

python -m tests.system.staging /var/tmp/STAGE
python benchmarks/startup.py /var/tmp/STAGE      Needs Linux and root.
"""

import argparse
import json
import subprocess
from pathlib import Path

import measure

from agentctx.core.agents import AGENTS

TARGET = 600


def play(stage, script, *args):
    command = stage / "sandbox", stage / "venv/bin/python", stage / script, *args
    return json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", type=Path)
    stage, card = parser.parse_args().stage, measure.Scorecard()
    seen = play(stage, "plugged_in.py")
    added = seen["installed"]["tokens"] - seen["bare"]["tokens"]
    card.add("Claude Code, with the plugin", added, " tokens", TARGET)
    runs = {key: play(stage, "set_up.py", key) for key in ("claude", "codex", "gemini")}
    for key, seen in runs.items():
        card.add(f"{AGENTS[key].title}, after `setup`", seen["added"], " tokens", TARGET)
    faults = {
        "Agents that did not load the skill": lambda seen: "Propose fixes" not in seen["sent"],
        "Agents whose `fix apply` was not refused": lambda seen: "runs inside" not in seen["sent"],
        "Undos that left a byte changed": lambda seen: not seen["restored"],
    }
    for name, is_faulty in faults.items():
        card.add(name, sum(map(is_faulty, runs.values())), "", 0, f"Of {len(runs)}")
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

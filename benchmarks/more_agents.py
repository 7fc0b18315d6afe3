"""Fresh sessions of six real agents, beside the bill of the scripted model that served them.

python -m tests.system.staging /var/tmp/STAGE
python benchmarks/more_agents.py /var/tmp/STAGE [AGENT...] [--seed N]      Needs Linux and root.

Each trial is `tests/system/scenarios/counted.py`, which also has the checks.
"""

import argparse
import json
import subprocess
from pathlib import Path

import measure

from agentctx.core.agents import AGENTS

KEYS = "copilot", "pi", "kilo", "qwen", "cline", "kimi"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", type=Path)
    parser.add_argument("agents", nargs="*", default=KEYS)
    parser.add_argument("--seed", type=int, default=1, help="for other steps and sizes")
    args, card = parser.parse_args(), measure.Scorecard()
    for key in args.agents:
        script = (args.stage / name for name in ("sandbox", "venv/bin/python", "counted.py"))
        printed = subprocess.check_output([*script, key, str(args.seed)], stdin=subprocess.DEVNULL)
        found = json.loads(printed)
        checks = found["checks"].items()
        failed = [f"{name}: {seen} for {due}" for name, (seen, due) in checks if seen != due]
        detail = "; ".join(failed) or f"Of {len(checks)}, on {found['requests']} requests"
        card.add(f"{AGENTS[key].title}: checks that failed", len(failed), "", 0, detail)
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

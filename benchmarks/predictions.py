"""What `fix` predicts, beside the difference between two bills of a real agent.

python -m tests.system.staging /var/tmp/STAGE
python benchmarks/predictions.py /var/tmp/STAGE      Needs Linux and root.

Each trial is `tests/system/scenarios/predicted.py`, which also has the workloads.
"""

import argparse
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import measure

from agentctx.core.agents import AGENTS

COMPACT, CAP, PLAN = "compact:usual", "cap-shell-output:usual", "plan:usual"
FORGETFUL = "compact:none"  # The model reads nothing again.
ROOMY = "opencode/claude-sonnet-4-6"  # With its usual model's window, no threshold pays.
TRIALS = [  # The slowest agents come first.
    ("gemini", "write", COMPACT, FORGETFUL),
    ("gemini", "noise", CAP),
    (ROOMY, "write", COMPACT, FORGETFUL),
    (ROOMY, "explore", PLAN),
    ("opencode", "noise", CAP),
    ("qwen", "write", COMPACT),
    ("qwen", "noise", CAP),
    ("cline", "survey", COMPACT),
    ("kimi", "survey", COMPACT),
    ("kilo/claude-sonnet-4-6", "brief", PLAN),
    ("pi", "explore", COMPACT),
    ("codex", "explore", COMPACT, FORGETFUL),
    ("codex", "build", CAP),
    ("codex", "noise", CAP),
    ("claude", "explore", COMPACT, FORGETFUL),
    ("claude/claude-sonnet-4-6[1m]", "brief", PLAN),
    ("claude", "noise", CAP),
]
NOTE = 400  # Characters that an agent may add to a cut result.


def play(stage, trial):
    command = stage / "sandbox", stage / "venv/bin/python", stage / "predicted.py", *trial
    return json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))


def is_as_predicted(seen):
    """Return whether the agent compacted as often as the replay did, and kept to the cap."""
    compacted = len(seen["compacted_after"]) == seen["compactions_predicted"]
    cap = seen["set"].get("cap-output")
    return compacted and not (cap and seen["longest_output"] > cap + NOTE)


def add_row(card, agent, workload, habit, seen):
    words = {"compact-at": "compact at", "cap-output": "cap"}
    fixes = " and ".join(f"{words[name]} {value:,}" for name, value in seen["set"].items())
    name = f"{AGENTS[agent.partition('/')[0]].title}, {workload}: {fixes}"
    name += ", nothing read again" if habit == "none" else ""
    detail = (
        f"Saved ${seen['saved']:.2f} of ${seen['bill']:.2f}. Predicted ${seen['predicted']:.2f}; "
        f"the follow-up says ${seen['realised'] or 0:.2f}"
    )
    gap = 100 * abs(seen["predicted"] / seen["saved"] - 1)
    card.add(name, gap, "%", 10 if habit == "usual" else None, detail)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", type=Path)
    parser.add_argument("--jobs", type=int, default=2, help="trials to run side by side")
    args, card, found = parser.parse_args(), measure.Scorecard(), []
    with ThreadPoolExecutor(args.jobs) as pool:
        results = pool.map(lambda trial: play(args.stage, trial), TRIALS)
        for (agent, workload, *fixes), outcomes in zip(TRIALS, results, strict=True):
            for fix, seen in zip(fixes, outcomes, strict=True):
                found.append(seen)
                if seen:
                    add_row(card, agent, workload, fix.partition(":")[2], seen)
    ran = [seen for seen in found if seen]
    faults = {
        "Fixes that were not offered": found.count(None),
        "Runs that did not compact or cap as predicted": sum(not is_as_predicted(s) for s in ran),
        "Follow-ups that missed the effect": sum(set(s["effects"]) != {"in effect"} for s in ran),
        "Undos that left a byte changed": sum(not seen["restored"] for seen in ran),
    }
    for name, count in faults.items():
        card.add(name, count, "", 0, f"Of {len(found)}")
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

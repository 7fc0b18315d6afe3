"""Scores `agentctx limits` on simulated subscribers, whose truth is known.

    python benchmarks/limits.py [--seeds N] [--first SEED]

Each seed gives a steady history, one that moves to a heavier model, and one whose limits are cut.
The method was tuned on seeds below 2000.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from measure import Scorecard

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support.home import Home
from tests.support.subscriber import DAY, ELSEWHERE, Habits, Subscriber

HISTORIES = {
    "steady": Habits(),
    "heavier model": Habits(new_model_on=8),
    "cut": Habits(days=20, cut_after=10, then=3),
}
TOLERANCES = {"session": 1.5, ELSEWHERE: 3}


def run(agent, seed, habits):
    with tempfile.TemporaryDirectory() as folder:
        subscriber = Subscriber(agent, seed, habits).move_into(home := Home(folder))
        return subscriber, home.run("limits", days=0, causes=False)


def is_the_cut(change, subscriber):
    """It is dated by the first work after it, which can be a day later."""
    gap = datetime.fromisoformat(change["at"]).timestamp() - subscriber.cut_at
    return change["minutes"] == 300 and abs(change["ratio"] - 2 / 3) < 0.07 and abs(gap) < 2 * DAY


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=2000)
    options = parser.parse_args()
    errors, noticed, false = defaultdict(list), [], []
    for seed in range(options.first, options.first + options.seeds):
        agent = ("codex", "claude")[seed % 2]
        for name, habits in HISTORIES.items():
            subscriber, result = run(agent, seed, habits)
            found = subscriber.errors(result)
            for (minutes, part), values in found.items():
                errors["cut" if subscriber.cut_at else "steady", minutes, part] += map(abs, values)
            if subscriber.cut_at:
                noticed.append(any(is_the_cut(each, subscriber) for each in result["changes"]))
            else:
                false.append(bool(result["changes"]))
            worst = " ".join(f"{max(each, key=abs):5.1f}" for _, each in sorted(found.items()))
            print(agent, seed, name, worst, [each["ratio"] for each in result["changes"]])
    card = Scorecard()
    for (name, minutes, part), values in sorted(errors.items()):
        off = sum(value > TOLERANCES[part] for value in values)
        detail = f"of {len(values)}; mean {sum(values) / len(values):.2f}, worst {max(values):.1f}"
        card.add(
            f"{name}, {minutes} min: {part} off by over {TOLERANCES[part]}", off, "", 0, detail
        )
    card.add("cuts not noticed in three windows", noticed.count(False), "", 0, f"of {len(noticed)}")
    card.add("steady histories with a notice", sum(false), "", 0, f"of {len(false)}")
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

"""How often the referee is wrong, and how often right, on simulated arms.

python benchmarks/verdicts.py [--runs 2000]

Tasks differ in cost by a factor of several. Each run's cost is log-normal around its task's, and
a saving differs from task to task.
"""

import argparse
import random
from collections import Counter

from agentctx.rig.verdict import Result, judge

DESIGNS = [(1, 6), (2, 3), (4, 5), (10, 3), (27, 3), (40, 3)]  # Tasks and repeats.
# The chances that a task's runs pass, of which each task has one.
SUCCESS = [[1.0], [1.0] * 7 + [0.9, 0.9, 0.7], [0.5]]  # Always, 95% and half.


def simulate(seed, runs, tasks, repeats, chances, saving=0.0, noise=0.3):
    """The share of each verdict."""
    chance, verdicts = random.Random(seed), Counter()
    for _ in range(runs):
        sides = [], []
        for task in map(str, range(tasks)):
            usual, passing = chance.lognormvariate(-2, 1), chance.choice(chances)
            factor = (1 - saving) * chance.lognormvariate(0, 0.1) if saving else 1
            for side, scale in zip(sides, (usual, usual * factor), strict=True):
                costs = (scale * chance.lognormvariate(0, noise) for _ in range(repeats))
                side += [Result(task, chance.random() < passing, cost) for cost in costs]
        verdicts[judge(*sides)["verdict"]] += 1 / runs
    return verdicts


def main():
    from measure import Scorecard  # Not on the path of the tests that import this module.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs, card = parser.parse_args().runs, Scorecard()
    for design in DESIGNS:
        sames = [simulate(1, runs, *design, chances) for chances in SUCCESS]
        powers = [simulate(2, runs, *design, chances, saving=0.2)["better"] for chances in SUCCESS]
        wrong = 100 * max(1 - same["inconclusive"] for same in sames)
        found = ", ".join(f"{power:.0%}" for power in powers)
        name = "{} x {}: identical arms called different".format(*design)
        card.add(name, wrong, "%", 5, f"A 20% saving is found in {found}")
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

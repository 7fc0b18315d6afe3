"""How often the follow-up by days is wrong, and how often right, when it is read weekly for a year.

python benchmarks/followups.py [--runs 1000]

Sessions are log-normal around their day's level. A fix is applied when things look bad, so in the
"bad spell" rows only histories whose baseline was above the long-run mean are kept.
"""

import argparse
import random
from statistics import fmean
from typing import NamedTuple

from agentctx.advice.followup import observed as followup


class Habit(NamedTuple):
    busy: float = 5 / 7  # The chance that a day has sessions.
    baseline: int = followup.BASELINE
    spread: float = 0.5  # Of the logarithm, between sessions,
    daily: float = 0.2  # between days,
    weekly: float = 0.0  # and between weeks.
    zeros: float = 0.0
    selected: bool = False


HABITS = {
    "steady": Habit(),
    "heavy tail": Habit(spread=1.5),
    "mostly zero": Habit(zeros=0.8),
    "days differ": Habit(daily=0.8),
    "weeks differ": Habit(weekly=0.15),
    "occasional": Habit(busy=0.2),
    "short history": Habit(baseline=10, spread=1),
    "bad spell": Habit(selected=True),
    "bad spell, short": Habit(baseline=14, spread=1, selected=True),
}


def history(chance, habit, days, factor=1.0):
    """Its long-run mean is `factor`."""

    def noise(sigma):
        return chance.lognormvariate(-(sigma**2) / 2, sigma)

    weeks = {week: noise(habit.weekly) for week in {day // 7 for day in days}}
    sample = []
    for day in days:
        if chance.random() < habit.busy:
            level = factor * weeks[day // 7] * noise(habit.daily) / (1 - habit.zeros)
            for _ in range(chance.randint(1, 5)):
                sample.append((day, level * noise(habit.spread) * (chance.random() >= habit.zeros)))
    return sample


def ever_said(seed, runs, habit, factor=1.0, weeks=52):
    """The shares of runs in which any week said "helped", and "hurt"."""
    chance, said = random.Random(seed), []
    while len(said) < runs:
        before = history(chance, habit, range(-habit.baseline, 0))
        if not before or (habit.selected and fmean(value for _, value in before) < 1):
            continue
        after, verdicts = history(chance, habit, range(7 * weeks), factor), set()
        for today in range(7, 7 * weeks + 1, 7):
            judged = followup.judge(before, [each for each in after if each[0] < today], today)
            verdicts.add(judged["verdict"])
            if judged["days_to_next_look"] is None:  # Later sessions are not looked at.
                break
        said.append(verdicts)
    return [fmean(word in each for each in said) for word in (followup.HELPED, followup.HURT)]


def main():
    from measure import Scorecard  # The tests load this file without its folder on the path.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs, card = parser.parse_args().runs, Scorecard()
    for name, habit in HABITS.items():
        helped, hurt = ever_said(1, runs, habit)
        found = ever_said(2, runs // 4, habit, 0.7)[0]
        detail = f'"Hurt" in {hurt:.1%}. A 30% saving is found in {found:.0%}'
        card.add(f'{name}: "helped" with nothing changed', 100 * helped, "%", 5, detail)
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

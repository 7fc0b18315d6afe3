"""How well commits are linked to sessions, by what the git-sync team's own hooks recorded.

python benchmarks/links.py HOME

HOME is a scratch copy of that team's home, and truth.json beside it has each commit's sessions.
The rules were chosen on the commits whose id is even, so the odd ones are the fairer test.
"""

import argparse
import json

import measure


def main():
    home = measure.scratch_home(argparse.ArgumentParser(description=__doc__)).home
    truth = json.loads(home.with_name("truth.json").read_text())["commits"]
    command = measure.AGENTCTX, "usage", "--by", "commit", "--json"
    rows = json.loads(measure.run(home, *command)[1])["rows"]
    links = [
        (row["key"], link["basis"], link["session"] in truth[row["key"]])
        for row in rows
        if row["key"] in truth
        for link in row["links"]
    ]
    card, odd = measure.Scorecard(), {id for id in truth if int(id, 16) % 2}
    for name, commits in ("All", set(truth)), ("Even", truth.keys() - odd), ("Odd", odd):
        score(card, f"{name} commits", commits, [e for e in links if e[0] in commits], 10, 22)
    score(card, "All, without guesses", truth, [each for each in links if each[1] != "nearby"])
    for basis in ("id", "time", "edits", "nearby"):
        wrong(card, f"By `{basis}`", [each for each in links if each[1] == basis])
    seconds = measure.median(lambda: measure.run(home, *command)[0])
    card.add("`usage --by commit`, without the daemon", seconds, " s")
    return card.missed


def score(card, name, commits, links, most_wrong=None, most_missed=None):
    wrong(card, name, links, most_wrong)
    missed = len(commits) - len({id for id, _, is_true in links if is_true})
    detail = f"{missed} of {len(commits)}"
    card.add(f"{name}: no true link", 100 * missed / len(commits), "%", most_missed, detail)


def wrong(card, name, links, most=None):
    false = sum(not is_true for _, _, is_true in links)
    card.add(
        f"{name}: false links", 100 * false / len(links), "%", most, f"{false} of {len(links)}"
    )


if __name__ == "__main__":
    raise SystemExit(main())

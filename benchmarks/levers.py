"""What the replay finds on the git-sync team's sessions, beside an independent replay of them.

python benchmarks/levers.py HOME

HOME is a scratch copy of that team's home. Figures are percent of its bill.
"""

import argparse

import measure

# Each change, with the saving that the independent replay gives.
INDEPENDENT = {
    "--compact-at 67000": 23.8,
    "--compact-at 100000": 33.7,
    "--compact-at 130000": 35.8,
    "--compact-at 167000": 33.6,
    "--compact-at 250000": 23.4,
    "--fresh-after-pause 60": 13.2,
    "--fresh-after-commit": 27.7,
    "--cache-ttl 1h": 0.3,
    "--cache-ttl 5m": -20.8,
    "--cap-result 5000": 2.3,
    "--cap-startup 28000": 2.6,
}


def main():
    home = measure.scratch_home(argparse.ArgumentParser(description=__doc__)).home
    card, scope = measure.Scorecard(), ["--repo", str(home / "code/git-sync"), "--days", "0"]
    plan = measure.agentctx(home, "fix", "plan", *scope)
    low, likely = (100 * plan[key] / plan["bill_usd"] for key in ("saving_low_usd", "saving_usd"))
    detail = f"It saves {low:.1f}% to {likely:.1f}% of ${plan['bill_usd']:,.2f}"
    card.add("The bill that the plan leaves, at the low end", 100 - low, "%", 80, detail)
    for change, theirs in INDEPENDENT.items():
        found = measure.agentctx(home, "whatif", *change.split(), *scope)
        low, ours = (
            100 * found[key] / found["actual_usd"] for key in ("saving_low_usd", "saving_usd")
        )
        detail = f"{ours:.1f}% ({low:.1f}% at the low end) against {theirs}%"
        card.add(f"`{change}`: points apart", abs(ours - theirs), "", 5, detail)
    return card.missed


if __name__ == "__main__":
    raise SystemExit(main())

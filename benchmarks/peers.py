"""Other counters beside agentctx: the time to a first total, to a second one, and the totals.

The home folder must be a scratch one. Every program runs without a network, which needs Linux.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import measure
from measure import AGENTCTX

NO_NETWORK = "unshare", "--map-root-user", "--net"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ccusage", "codeburn", "node", "agentsview"):
        parser.add_argument(f"--{name}", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--cram", type=Path, help="a folder that cram-ai was installed into")
    args, card = measure.scratch_home(parser), measure.Scorecard()
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)  # The peers leave their caches in it.
        for folder in (".claude", ".codex"):
            (home / folder).symlink_to(args.home / folder)
        ccusage(home, args)  # Fills the page cache for all.
        _, our_tokens, our_cost = agentctx(home, args)
        measure.forget_store(home)
        for counter in (agentctx, ccusage, codeburn, agentsview):
            (first, tokens, cost), (second, *_) = counter(home, args), counter(home, args)
            measure.end_what_is_behind(home)
            totals = f"{tokens:,} tokens, ${cost:,.2f}"
            if counter is not agentctx:
                totals = f"tokens {gap(tokens, our_tokens)}, cost {gap(cost, our_cost)}"
            card.add(f"{counter.__name__}: first total", first, " s", None, totals)
            card.add(f"{counter.__name__}: again, with no daemon", second, " s")
        if args.cram:
            measure.forget_store(home)
            ours = offline(home, AGENTCTX, "audit", "--all", "--days", "0", "--json")[0]
            card.ratio("first audit, against cram-ai", (ours, cram_audit(home, args.cram)))
    return card.missed


def gap(theirs, ours):
    return (
        "the same" if round(theirs, 2) == round(ours, 2) else f"{100 * (theirs / ours - 1):+.2g}%"
    )


def offline(home, *command, **variables):
    return measure.run(home, *NO_NETWORK, *command, **variables)


def agentctx(home, args):
    took, said = offline(home, AGENTCTX, "usage", "--json")
    totals = json.loads(said)["totals"]
    tokens = sum(totals[kind] for kind in ("input", "cache_read", "cache_write", "output"))
    return took, tokens, totals["cost_usd"]


def ccusage(home, args):
    took, said = offline(home, args.ccusage, "daily", "--offline", "--json")
    totals = json.loads(said)["totals"]
    return took, totals["totalTokens"], totals["totalCost"]


def codeburn(home, args):
    report = "report", "--from", "2000-01-01", "--format", "json"
    took, said = offline(home, args.node, args.codeburn, *report)
    totals = json.loads(said)["overview"]
    return took, sum(totals["tokens"].values()), totals["cost"]


def agentsview(home, args):
    def run(*words):  # Without the variable, it would leave a server running.
        return offline(home, args.agentsview, *words, AGENTSVIEW_NO_DAEMON="1")

    syncing = run("sync")[0]
    took, said = run("usage", "daily", "--all", "--offline", "--no-sync", "--json")
    totals = json.loads(said)["totals"]
    tokens = sum(count for name, count in totals.items() if name.endswith("Tokens"))
    return syncing + took, tokens, totals["totalCost"]["microdollars"] / 1e6


def cram_audit(home, folder):
    """Its first, with a store of its own that is not kept."""
    audit = folder / "bin/cram", "audit", "--all", "--days", "9999", "--json"
    variables = {"PYTHONPATH": str(folder), "CRAM_AUDIT_DB": ":memory:"}
    return offline(home, sys.executable, *audit, **variables)[0]


if __name__ == "__main__":
    sys.exit(main())

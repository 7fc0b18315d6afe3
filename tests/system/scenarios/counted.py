"""counted.py AGENT SEED: plays random work with a real agent, and holds agentctx to its bill.

The daemon runs, the agent is connected and has a brief. The work has reads, edits, a failure, a
call of one of our tools, a resume and, where the agent has them, a subagent and a fork. Prints a
JSON object with the number of requests, and what was seen and expected for each check.
"""

import json
import random
import sqlite3
import sys
import time
from collections import Counter

from lab import Lab
from steps import HOME, agentctx, run, status

from agentctx.core.agents import AGENTS
from agentctx.store import queries, timelines

CLASSES = "input", "cache_read", "cache_write", "output"
KINDS = {"read": "read", "write": "edit", "shell": "shell", "fail": "failed"}
NOTE, TASK = "The kettle whistles at 98 degrees.", "Descale the samovar"


def steps(dice, *certain):
    kinds = [*certain, *dice.choices(list(KINDS), k=dice.randint(1, 3))]
    dice.shuffle(kinds)
    return [[(kind, 100 * dice.randint(3, 50))] for kind in kinds]


def play(lab, dice):
    """Do the work, and return the calls of each kind that it had."""
    agent, model = lab.agent, lab.model
    plans = [steps(dice, *KINDS), steps(dice)]
    if delegation := agent.delegate():
        plans.append(steps(dice, "read"))
        model.steps["subagent"] += lab.spelt(plans[-1])
    ours = [[agent.mcp("agentctx", "read_smart", {"path": "kettle.md", "query": "kettle"})]]
    session = lab.ask("Mend the lid.", lab.spelt(plans[0]) + ours + delegation)
    session = lab.ask("Polish the spout.", lab.spelt(plans[1]), session)
    if agent.fork("", session, lab.model_name):
        plans.append(steps(dice))
        lab.ask("Try another way.", lab.spelt(plans[-1]), session, forks=True)
    return Counter(KINDS[kind] for plan in plans for ((kind, _),) in plan)


def recorded(key, ledger):
    """Return the bill, as far as the agent writes it down. Some leave out their titles."""
    omits = AGENTS[key].omits
    rows = [
        row for row in ledger if not (row["kind"] == "side" and omits and "title" in omits.note)
    ]
    sums = {name: sum(row["usage"][name] for row in rows) for name in CLASSES}
    if omits and "cache_write" in omits.classes:
        sums |= {"input": sums["input"] + sums["cache_write"], "cache_write": 0}
    return sums | {"requests": len(rows)}


def stored_calls():
    db = sqlite3.connect(HOME / ".local/share/agentctx/store.db")
    threads = [t for s in queries.sessions(db, queries.Scope()) for t in timelines.load(db, s.id)]
    calls = ((thread, call) for thread in threads for call in thread.calls.values())
    return Counter("failed" if t.failed(call) else call.server or call.kind for t, call in calls)


def followed(requests):
    """Return how many requests the daemon has stored by itself, once that is all or it is late."""
    deadline = time.monotonic() + 60
    while (stored := status()["requests"]) < requests and time.monotonic() < deadline:
        time.sleep(0.5)
    return stored


def main(name, seed):
    lab = Lab(name)
    key, here = lab.agent.key, {"cwd": lab.project}
    lab.write("app/kettle.md", NOTE + "\n")
    run("git", "add", ".", **here)
    run("git", "-c", "user.name=Dev", "-c", "user.email=dev@localhost", "commit", "-mStart", **here)
    agentctx("daemon", "start")
    file = HOME / json.loads(agentctx("connect", key, "--yes", "--json"))["agents"][0]["path"]
    agentctx("init", "--yes", **here)
    agentctx("task", TASK, "--target", key, **here)

    planned = play(lab, random.Random(seed)) + Counter(agentctx=1)
    bill = recorded(key, lab.model.ledger)
    live = followed(bill["requests"])
    audit = json.loads(agentctx("audit", "--json", **here))
    sent = {block for request in lab.model.requests for block in request}
    calls, brief = stored_calls(), agentctx("handoff", **here)
    agentctx("disconnect", key, "--yes")
    tokens = sum(bill[each] for each in CLASSES)
    checks = {
        "totals": ({each: audit["totals"][each] for each in bill}, bill),
        "live": (live, bill["requests"]),
        "ledger": (sum(line["tokens"] for line in audit["ledger"]), tokens),
        "calls": ({kind: calls[kind] for kind in planned}, planned),
        "skipped": (audit["ingest"]["skipped"]["reasons"], {}),
        "tool": (any(role == "result" and NOTE in text for role, text in sent), True),
        "brief": (any(TASK in text for _, text in sent), True),
        "handoff": ("Polish the spout." in brief, True),
        "disconnect": (file.exists() and "agentctx" in file.read_text(), False),
    }
    print(json.dumps({"requests": bill["requests"], "checks": checks}))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""moving.py FILE AGENT...: moves a section of an instruction file that these real agents share.

It prints what each agent sent before and after. The agents that look for another name get a link.
"""

import itertools
import json
import sys

from lab import Lab
from metering import dollars
from steps import agentctx, run

POLICY, DETAIL = "Write commit messages in the imperative.", "Ledger fact"
TEXT = f"# Shop\n\n## Commits\n\n{POLICY}\n\n## Billing (`billing/`)\n\n" + "".join(
    f"- {DETAIL} {n}: the total of an invoice is kept in cents, and is rounded when it is shown.\n"
    for n in range(100)
)
OWN = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}

name, labs = sys.argv[1], [Lab(agent) for agent in sys.argv[2:]]
project = labs[0].project
for path in "billing/tax/rates.py", *(f"web/{n}.py" for n in range(5)):
    labs[0].write(f"app/{path}", "pass\n")
labs[0].write(f"app/{name}", TEXT)
for other in {OWN.get(lab.agent.key, name) for lab in labs} - {name}:
    (project / other).symlink_to(name)
run("git", "add", ".", cwd=project)


def session(lab, *paths):
    """Read the files. Return the cost, and how often each request held the policy and a detail."""
    first = len(lab.model.ledger)
    lab.play([])  # The cache is cold again.
    lab.ask("Go on.", [[lab.agent.read(str(project / path))] for path in paths])
    rows, requests = lab.model.ledger[first:], lab.model.requests[first:]
    turns = (blocks for row, blocks in zip(rows, requests, strict=True) if row["kind"] == "turn")
    sent = ["".join(block.text for block in blocks) for blocks in turns]
    return dollars(rows), [[text.count(POLICY), text.count(f"{DETAIL} 99:")] for text in sent]


def fix(*words):
    return json.loads(agentctx("fix", *words, "--json", cwd=project))


def files():
    return {p: p.is_file() and p.read_bytes() for p in project.rglob("*") if ".git" not in p.parts}


usual = [f"web/{n}.py" for n in range(3)]
played = list(itertools.islice(itertools.cycle(labs), 10))
before, original = {lab: session(lab, *usual) for lab in played}, files()
applied = fix("apply", "move-instructions", "--yes")
made = sorted(str(p.relative_to(project)) for p in files().keys() - original.keys() if p.is_file())
after = {lab: session(lab, *usual) for lab in labs}
(followed,) = fix()["follow_ups"]
seen = {}
for lab in labs:
    # Codex loads nothing by itself, so its model follows the pointer.
    pointed = (project / name).read_text().split("read `")[1].split("`")[0]
    paths = "web/0.py", "billing/tax/rates.py", *([pointed] if lab.agent.key == "codex" else [])
    seen[lab.agent.key] = {"before": before[lab][1], "needed": session(lab, *paths)[1]}
fix("undo", "move-instructions", "--yes")
saved = {lab: before[lab][0] - after[lab][0] for lab in labs}
result = {
    "agents": seen,
    "made": made,
    "predicted_usd": applied["saving_usd"],
    "billed_usd": sum(saved[lab] for lab in played),
    "billed_since_usd": sum(saved.values()),
    "realised": followed["realised"],
    "restored": files() == original,
}
print(json.dumps(result))

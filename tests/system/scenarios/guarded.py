"""Works in the real Claude Code's terminal with the guard on.

Prints what the user saw, and what the model was sent.
"""

import json

from lab import Lab
from steps import agentctx, run
from terminal import Terminal

lab, seen = Lab("claude"), {}
model = lab.model


def sent(thread="main"):
    """Return the text of each turn's request."""
    rows = zip(model.requests, model.ledger, strict=False)
    turns = (each for each, row in rows if (row["kind"], row["thread"]) == ("turn", thread))
    return ["\n".join(block.text for block in each) for each in turns]


def ask(prompt, *steps):
    """Send a prompt, and return the screen once it is answered."""
    model.steps["main"] += [*steps, [answer := f"Answer {len(model.ledger)}."]]
    terminal.enter(prompt)
    return terminal.wait(answer)


run("git", "config", "--global", "user.name", "Dev")
run("git", "config", "--global", "user.email", "dev@example.invalid")
lab.write(".claude/settings.json", {"skipDangerousModePermissionPrompt": True})
agentctx("connect", "claude", "--guard", "--yes")
agentctx("config", "guard.min_usd", "0.5")
agentctx("daemon", "start")
terminal = Terminal(lab)
terminal.wait("bypass permissions")

reading = lab.spelt([[("read", 60_000)] * 5] * 3)
ask("Never touch legacy/billing.", *reading, [lab.agent.shell("git commit --allow-empty -m Lid")])
seen["advice"] = ask("Now the spout.")

terminal.enter("/clear")
seen["cleared"] = terminal.wait("is there as background")
ask("Carry on.")
seen["request after /clear"] = sent()[-1]

agentctx("config", "alerts.budget.action", "stop", "alerts.budget.session_usd", "0.3")
model.steps["subagent"] += lab.spelt([[("fail", 28_000)]] * 60)
model.steps["main"] += lab.agent.delegate()
terminal.enter("Have a look around.")
seen["subagent"] = terminal.wait("ended a subagent")
seen["steps left"] = len(model.steps["subagent"])

terminal.enter("One prompt too many.")
seen["refusal"] = terminal.wait("agentctx refused this prompt")
seen["requests"] = "\n".join(sent() + sent("subagent"))
print(json.dumps(seen))

"""predicted.py AGENT[/MODEL] WORKLOAD FIX:HABIT...: holds a fix's prediction against two bills.

The agent does the work, the installed command applies the fix that it offers, and the agent does
the same work again. FIX is `compact`, `cap-shell-output` or `plan`. HABIT is how the scripted model
compacts: see `Trial.play`. Prints a JSON list, with None for a fix that was not offered.
"""

import json
import re
import shutil
import sys
from itertools import pairwise
from pathlib import Path

from lab import Lab, work
from metering import dollars
from steps import HOME, agentctx

from agentctx.audit.whatif.habits import usual_cost
from agentctx.core.agents import AGENTS

FILES = 3  # That are read again after a compaction.
OUTPUT = re.compile(r"Output \d+, line")
STAMP = re.compile(rb'"updatedAt": "[^"]*"')  # Cline puts it in its settings at every start.
_SMALL = ("write", 2000), ("shell", 400), ("read", 1500), ("shell", 200), ("shell", 300)
_BUILD = ("write", 4000), ("shell", 20_000), ("read", 6000), ("shell", 500), ("fail", 12_000)
_LOOK = [("read", 36_000), ("shell", 24_000)]
_DRAFT = [("write", 40_000)], [("write", 30_000), ("shell", 26_000)]
WORKLOADS = {
    # Much reading, and then many small steps.
    "explore": [[_LOOK] * 12, *work(1, 45, _SMALL)],
    # Edits, builds and failing tests, at a steady pace.
    "build": work(2, 55, _BUILD),
    # Large new files, and then small steps. Only such work makes Gemini CLI's context grow far.
    "write": [[*_DRAFT] * 4, [*_DRAFT] * 3, *work(1, 24, _SMALL)],
    # The least work for which both a threshold and a cap pay.
    "brief": [[[_LOOK[0]] * 3] * 7 + [[_LOOK[1]] * 3] + [[("shell", 100)]] * 28],
    # One prompt with reads that every agent returns whole, and then many small steps.
    "survey": [[[("read", 24_000)] * 3] * 9 + work(1, 45, _SMALL)[0]],
    # A short session of noisy commands.
    "noise": work(1, 24, [("shell", 28_000), ("fail", 18_000), ("shell", 3000)]),
}


class Trial:
    def __init__(self, agent, workload):
        agent, _, model = agent.partition("/")
        self.lab, self.prompts = Lab(agent, HOME / "user", model), WORKLOADS[workload]
        self.usual = usual_cost(AGENTS[self.lab.agent.key], self.lab.agent.version)
        size = 4 * self.usual.reread // FILES
        self.recalls = [[("recall", size + 100 * n)] for n in range(FILES)]
        agentctx("daemon", "stop", env=self.lab.env)  # None starts now, so homes can be swapped.
        self.fresh, self.baselines = self.saved("fresh"), {}

    def saved(self, name):
        return shutil.copytree(self.lab.home, Path("/tmp") / name, symlinks=True)

    def restore(self, saved):
        shutil.rmtree(self.lab.home)
        shutil.copytree(saved, self.lab.home, symlinks=True)

    def agentctx(self, *args):
        args = *args, *self.lab.agent.reach, "--json"
        return json.loads(agentctx(*args, cwd=self.lab.project, env=self.lab.env))

    def play(self, habit, cap=None):
        """Do the work, and return its rows of the ledger.

        With the habit "usual", the model writes as much for a summary, and reads as much again, as
        real teams' models did, and fetches the rest of a file that the cap cut. With "none" it
        writes 3,000 tokens and reads nothing again.
        """
        model, is_usual = self.lab.model, habit == "usual"
        model.summary_tokens = self.usual.summary if is_usual else 3000
        summaries = 2 if self.lab.agent.key == "gemini" else 1
        thinking = self.usual.written // summaries - self.usual.summary
        model.summary_thinking = thinking if is_usual else 0
        # Only Codex reads files through its shell, and so under the cap.
        self.lab.fetches_above = cap if is_usual and self.lab.agent.key == "codex" else None
        model.requests.clear()
        prompts = [self.recalls + self.prompts[0], *self.prompts[1:]]
        return self.lab.play(prompts, reread=self.recalls if is_usual else ())

    def baseline(self, habit):
        """Leave the home as one run under default settings does, and return that run's rows."""
        for played, (home, rows) in self.baselines.items():
            if played == habit or not compactions(rows):
                self.restore(home)
                return rows
        self.restore(self.fresh)
        rows = self.play(habit)
        self.baselines[habit] = self.saved(habit), rows
        return rows

    def settings(self):
        """Return the bytes of every file that could hold a setting, or tell git to ignore one."""
        files = *self.lab.project.rglob("*"), *map(self.lab.home.joinpath, self.lab.agent.files(""))
        files = [path for path in files if path.is_file() and not path.name.startswith("text")]
        return {path: STAMP.sub(b"", path.read_bytes()) for path in files}

    def run(self, fix, habit):
        before = self.baseline(habit)
        listed = self.agentctx("fix")
        fixes = self.agentctx("fix", "plan")["fixes"] if fix == "plan" else listed["fixes"]
        if not (chosen := [each for each in fixes if fix == "plan" or each["id"].endswith(fix)]):
            return None
        id, offer = (fix, listed["plan"]) if fix == "plan" else (chosen[0]["id"], chosen[0])
        values = {lever(each): each["title"] for each in chosen if lever(each)}
        values = {name: number(title) for name, title in values.items()}
        replayed = self.agentctx("whatif", *(f"--{name}={n}" for name, n in values.items()))
        original = self.settings()
        self.agentctx("fix", "apply", id, "--yes")
        changed = self.settings() != original
        after = self.play(habit, values.get("cap-output"))
        followed = self.agentctx("fix")
        self.agentctx("fix", "undo", id, "--yes")
        added = replayed["compactions_added"] - replayed["compactions_avoided"]
        return {
            "set": values,
            "bill": dollars(before),
            "predicted": offer["saving_usd"],
            "low": offer["saving_low_usd"],
            "saved": dollars(before) - dollars(after),
            "realised": followed["realised_usd"],
            "effects": [each["realised"]["effect"] for each in followed["follow_ups"]],
            "compactions_predicted": len(compactions(before)) + added,
            "compacted_after": compactions(after),
            "longest_output": self.longest_output(),
            "restored": changed and self.settings() == original,
        }

    def longest_output(self):
        """Return the most characters of a command's output that the model was sent."""
        blocks = {block for request in self.lab.model.requests for block in request}
        return max(len(text) for role, text in blocks if role == "result" and OUTPUT.search(text))


def lever(fix):
    """Return the option of `whatif` that stands for the fix."""
    options = {"compact": "compact-at", "cap-shell-output": "cap-output"}
    return next((option for id, option in options.items() if fix["id"].endswith(id)), None)


def number(title):
    text = title.split()[-2].replace(",", "")
    return round(1000 * float(text[:-1])) if text[-1] in "kK" else int(text)


def compactions(rows):
    """Return the context of the last turn before each compaction."""
    rows = [row for row in rows if row["kind"] != "side"]
    return [a["context"] for a, b in pairwise(rows) if a["kind"] == "turn" != b["kind"]]


if __name__ == "__main__":
    trial = Trial(*sys.argv[1:3])
    print(json.dumps([trial.run(*each.split(":")) for each in sys.argv[3:]]))

"""tuned.py CASES: changes a real agent's settings, and prints what was promised and what it did.

CASES is a JSON list, and its cases run side by side. Each has `agent`, and may have:
`level` ("project" or "user"), `plugins` (to install), `wishes` (to grant, each a class of
`tuning` and its fields), and then obstacles: `env`, `untrusted`, and `files` of the home
(text to put first, or JSON keys to add). `typed` is a skill to run by its name afterwards.
"""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import extras
from lab import Lab
from steps import HOME

from agentctx.connect import settings_file, user_files
from agentctx.core.agents import OVERRIDES
from agentctx.core.caller import Caller
from agentctx.ingest import parsers
from agentctx.ingest.sources import tuning

NOISE = 24_000  # Characters of a long result.
STRIDE = 3000  # Tokens by which the context grows while it nears the threshold.


class Case:
    def __init__(self, number, given):
        self.given, self.lab = given, Lab(given["agent"], HOME / str(number))
        self.tuner = parsers.settings(self.lab.agent.key)
        self.known = self.lab.model_name, self.lab.agent.version
        self.wishes = [getattr(tuning, kind)(*rest) for kind, *rest in given.get("wishes", ())]
        self.edits = []

    def where(self, level):
        env = {name: value for name, value in self.lab.env.items() if name in OVERRIDES}
        project = str(self.lab.project)
        caller = Caller(project, str(self.lab.home), env)
        return tuning.Where(caller, project if level == "project" else None)

    def changes(self):
        where = self.where(self.given.get("level", "project"))
        return (self.tuner.change(where, wish, *self.known) for wish in self.wishes)

    def grant(self):
        for change in self.changes():
            if isinstance(change, tuning.Change):
                before = user_files.read(change.path)
                after = settings_file.applied(change.path, before, change.settings)
                user_files.write(change.path, after)
                self.edits.append((change, before, after))

    def obstruct(self):
        lab = self.lab
        lab.env |= {k: v.replace("~", str(lab.home)) for k, v in self.given.get("env", {}).items()}
        for name, added in self.given.get("files", {}).items():
            old = user_files.read(lab.home / name) or b""
            text = isinstance(added, str)
            lab.write(name, added + old.decode() if text else json.loads(old or "{}") | added)
        if self.given.get("untrusted"):  # The trust is now in the folder above.
            path = lab.home / ".codex/config.toml"
            path.write_text(path.read_text().replace(f'"{lab.project}"', f'"{lab.home}"'))

    def observe(self, threshold):
        """Play long results and a subagent, and then grow the context past the threshold."""
        lab, small = self.lab, ("shell", 100)
        steps = [[("shell", NOISE), ("fail", NOISE)]]
        if threshold:  # The startup context and the long results come to 7,000 to 25,000 tokens.
            steps.append([("say", 4 * (threshold - 27_000)), small])
            steps += [[("say", 4 * STRIDE), small]] * 10
        first = [[]] if threshold and lab.agent.key == "gemini" else []  # It never compacts there.
        rows = lab.play([*first, steps], subagent=[[small]] if lab.agent.key == "claude" else ())
        compacted = next((n for n, row in enumerate(rows) if "compaction" in row["kind"]), None)
        blocks = [block for request in lab.model.requests for block in request]
        sent = "".join(block.text for block in blocks if block.role != "assistant")
        return {
            "compacted_after": compacted and rows[compacted - 1]["context"],
            "longest_result": max(len(block.text) for block in blocks if block.role == "result"),
            "cached_an_hour": sorted({r["thread"] for r in rows if r["usage"]["cache_write_1h"]}),
            "started": sorted(path.name[8:] for path in lab.home.glob("started-*")),
            "servers_sent": sorted(set(re.findall(r"of server ([\w.-]+)\.", sent))),
            "skills_sent": sorted(set(re.findall(r"\b(idle|kept|spare|half)-skill", sent))),
        }

    def restores(self):
        """Return whether undoing each change gives back the very bytes that came before it."""
        for change, before, after in reversed(self.edits):
            now = user_files.read(change.path)
            back = settings_file.reverted(change.path, before, after, now, change.settings)
            if back != before:
                return False
            user_files.write(change.path, back)
        return True

    def run(self):
        extras.add_servers(self.lab, "idle.one", "kept")
        extras.add_skills(self.lab, "idle-skill", "kept-skill")
        if plugins := self.given.get("plugins"):
            extras.add_plugins(self.lab, *plugins)
        self.grant()
        self.obstruct()
        force = self.tuner.in_force(self.where("project"), *self.known)
        blocked = [each.reason for each in self.changes() if isinstance(each, tuning.Blocked)]
        promised = {
            "threshold": force.threshold,
            "never_compacts": force.never_compacts,
            "cap": force.cap,
            "ttl": [force.cache_ttl, force.subagent_cache_ttl],
            "off": sorted(force.off.servers | force.off.skills | force.off.plugins),
        }
        seen = self.observe(force.threshold)
        if self.given.get("typed"):
            self.lab.ask(f"/{self.given['typed']}")
            seen["typed"] = f"The body of {self.given['typed']}" in str(self.lab.model.requests[-1])
        return promised | seen | {"blocked": blocked, "restored": self.restores()}


with ThreadPoolExecutor(2) as pool:
    cases = [Case(*each) for each in enumerate(json.loads(sys.argv[1]))]
    print(json.dumps(list(pool.map(Case.run, cases))))

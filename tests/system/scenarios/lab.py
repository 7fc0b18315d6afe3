"""Plays the same scripted work with any of the real agents, against the metered model.

A call is a kind ("read", "write", "shell", "fail" or "mcp") and the characters of new text that it
brings about. A step is a list of calls, beside which ("say", CHARACTERS) is the model's own text.
A prompt is a list of steps. A "recall" is a read of the one file that has its size.
"""

import itertools
import json
import os
import random
import subprocess
import sys

import lab_agents
import lab_more_agents
from metered_model import MeteredModel
from metering import Cache
from steps import HOME, STAGE, run

AGENTS = lab_agents.AGENTS | lab_more_agents.AGENTS
LINE = 100  # Characters, so that no agent's limit on lines is met before that on size.
SERVER = "probe"  # Answers "mcp" calls, once it is registered.


def work(prompts, steps, calls=(("read", 36_000), ("shell", 24_000))):
    """Return prompts whose steps make these calls by turns.

    Gemini CLI shortens old results by itself, so only "write" and "say" make its context grow far.
    """
    turns = itertools.cycle(calls)
    return [[[next(turns)] for _ in range(steps)] for _ in range(prompts)]


class Lab:
    """One agent with a home, a repository in it, and a model whose ledger spans all its runs."""

    def __init__(self, name, home=HOME, model=None, summary_tokens=3000, trusted=True):
        self.agent, self.home, self.project = AGENTS[name], home, home / "app"
        self.model_name, self.model = model or self.agent.model, MeteredModel(summary_tokens)
        self.env = os.environ | self.agent.environment(self.model.url) | {"HOME": str(home)}
        self._numbers = itertools.count()
        self._fetches = []
        self.fetches_above = None  # If set, the model fetches the middle of each longer read.
        run("git", "init", self.project)
        for path, text in self.agent.files(self.model.url).items():
            self.write(path, text)
        if trusted:
            self.trust()

    def write(self, path, content):
        """Write text, or anything else as JSON, to a path in the home."""
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content))

    def trust(self):
        if self.agent.key == "gemini":
            self.write(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        elif self.agent.key == "codex":
            with (self.home / ".codex/config.toml").open("a") as file:
                file.write(f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n')

    def server(self, name):
        """Return the command of an MCP server that leaves `started-NAME` in the home."""
        return [sys.executable, str(STAGE / "probe_server.py"), name, str(self.home)]

    def play(self, prompts, reread=(), subagent=()):
        """Play the prompts as a new session with a cold cache, and return its rows of the ledger.

        The steps in `reread` follow each compaction. With `subagent`, the first prompt begins by
        handing those steps to one.
        """
        first, session = len(self.model.ledger), None
        self.model.cache = Cache()
        self.model.after_compaction = self.spelt(reread)
        self.model.steps["subagent"] += self.spelt(subagent)
        self.model.steps["main"] += self.agent.delegate() if subagent else []
        for steps in prompts:
            session = self.ask(f"Do job {next(self._numbers)}.", self.spelt(steps), session)
        return self.model.ledger[first:]

    def ask(self, prompt, steps=(), session=None, forks=False):
        """Send a prompt, which the model answers with the agent's own calls. Return the session."""
        self.model.steps["main"] += steps
        done = subprocess.run(
            (self.agent.fork if forks else self.agent.command)(prompt, session, self.model_name),
            cwd=self.project,
            env=self.env | {"PWD": str(self.project)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        said = done.stdout[-2000:] + done.stderr[-2000:]
        assert done.returncode == 0 and not self.model.steps["main"], said
        return self.agent.session(done.stdout)

    def spelt(self, steps):
        spelt = []
        for step in steps:
            self._fetches = []
            spelt.append([self._call(*call) for call in step])
            spelt += [self._fetches] if self._fetches else []
        return spelt

    def _fetch_middle(self, path, size):
        """Plan the reads of what Codex leaves out of a file, each short enough to come whole."""
        half, lines = self.fetches_above // 2 // LINE, size // LINE
        for first in range(half, lines - half, most := 2 * half - 5):
            last = min(first + most, lines - half)
            self._fetches.append(self.agent.shell(f"sed -n {first + 1},{last}p {path}"))

    def _call(self, kind, size):
        if kind == "mcp":
            return self.agent.mcp(SERVER, "emit", {"characters": size})
        number = -size if kind == "recall" else next(self._numbers)
        if kind == "say":  # Gemini CLI ends a turn whose text repeats itself.
            return random.Random(number).randbytes(size // 5 * 2).hex(" ", 2)
        word = "Output" if kind in ("shell", "fail") else "Text"
        lines = (
            f"{word} {number}, line {n}: " + "all is well " * LINE for n in range(size // LINE)
        )
        name = f"text{number}.txt"
        text = "".join(line[: LINE - 2] + ".\n" for line in lines)
        if kind == "write":
            return self.agent.write(str(self.project / name), text)
        if kind in ("read", "recall"):
            self.write(f"app/{name}", text)
            if self.fetches_above:
                self._fetch_middle(self.project / name, size)
            return self.agent.read(str(self.project / name))
        # A script, as agentctx rightly counts a command that prints a file as a read.
        self.write(f"app/text{number}.sh", f"cat <<END\n{text}END\nexit {int(kind == 'fail')}\n")
        return self.agent.shell(f"sh text{number}.sh")

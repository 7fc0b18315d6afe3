"""What the repository's instruction files tell an agent anyway, so that the map need not."""

import re
from contextlib import suppress

from agentctx.contextlayer import blocks
from agentctx.contextlayer.structure import Structure
from agentctx.core.agents import AGENTS
from agentctx.core.errors import AgentctxError

_FILES = {agent.instructions.file for agent in AGENTS.values() if agent.instructions}
_OPTIONAL_RUN = re.compile(r"\b(npm|pnpm|yarn|bun|mise) run ")


class Instructions:
    def __init__(self, structure: Structure) -> None:
        self._texts = {}
        for path, text in structure.texts(sorted(_FILES & structure.tree.keys())).items():
            with suppress(AgentctxError):  # A marker is missing.
                self._texts[path] = blocks.outside(text, path, blocks.MARKDOWN, blocks.CRAM)
        self._all = "\n".join(self._texts.values())

    def file_with(self, command: str) -> str:
        """Return the file that gives the command, by itself and not as the start of another."""
        wanted = re.escape(_OPTIONAL_RUN.sub(r"\1 ", command).removeprefix("./"))
        given = re.compile(rf"(?:^[ \t]*(?:\$ )?|`|&& )(?:\./)?{wanted}[ \t]*(?:[`#\r]|&&|$)", re.M)
        texts = self._texts.items()
        return next(
            (path for path, text in texts if given.search(_OPTIONAL_RUN.sub(r"\1 ", text))), ""
        )

    def describes(self, path: str) -> bool:
        """Return whether a line begins with the file or folder, and goes on to say what it is."""
        if path.rstrip("/") not in self._all:  # Spares compiling a pattern for each path.
            return False
        name = re.escape(path.rstrip("/"))
        line = rf"^[^\w\n]*{name}/?[`*]*(?::| +[-\u2013\u2014#|(:]).*\w+ \w+"
        return bool(re.search(line, self._all, re.M))

    def unsaid(self, sentence: str) -> str:
        """Return the sentence, or nothing if the instructions have it."""
        return "" if sentence.rstrip(".…").lower() in self._all.lower() else sentence

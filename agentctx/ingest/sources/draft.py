"""A conversation while it is being read."""

from collections.abc import Iterable
from typing import Any

import msgspec

from agentctx.core import shell
from agentctx.core.conversation import Conversation, Entry, Kind
from agentctx.core.events import Call
from agentctx.core.masking.commands import without_heredocs
from agentctx.ingest.sources.authorship import Piece
from agentctx.ingest.sources.tools import Tools, command_of
from agentctx.ingest.sources.whole_file import Source


class Draft:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self.id = self.cwd = ""
        self.turn = 0
        self.at = 0  # Of the record that is being read.
        self.delegated = False  # A subagent's thread, whose prompts its parent wrote.
        self.entries: list[Entry] = []

    def add(self, kind: Kind, text: str | None, phase: str = "") -> Entry:
        """Add an entry. One without text is left out in the end."""
        entry = Entry(kind, text or "", self.turn, phase=phase, at=self.at)
        if kind == "typed" and self.delegated:
            entry.kind, entry.delegated = "injected", True
        self.entries.append(entry)
        return entry

    def extend(self, pieces: Iterable[Piece]) -> list[Entry]:
        return [self.add(*piece) for piece in pieces]

    def feedback(self, text: str) -> Entry:
        """Add the reason for refusing a call, which is a person's also in a subagent's thread."""
        self.entries.append(Entry("typed", text, self.turn, at=self.at))
        return self.entries[-1]

    def tool(self, id: str, name: str, args: Any) -> Entry:
        seq = len(self.entries)
        return self.called(self._tools.call(seq, 0, id or str(seq), name, args, self.cwd)[0], args)

    def called(self, call: Call, args: Any) -> Entry:
        """Add a call. Its entry's text is for the caller to fill in, once the result comes."""
        if self._tools.kind_of(call.tool) == "shell" and isinstance(args, dict):
            written = command_of(args)
            if call.kind == "shell":  # The store's form cannot be run.
                call.command = without_heredocs(written).strip()
        else:
            written = "" if args is None else msgspec.json.encode(args).decode()
        self.entries.append(Entry("tool", "", self.turn, call, written))
        return self.entries[-1]

    def finish(self, agent: str, source: Source) -> Conversation:
        entries = [entry for entry in self.entries if entry.call or entry.text.strip()]
        for entry in entries:
            if (call := entry.call) and call.kind == "shell":
                effect = shell.classify(call.command, call.cwd)
                call.kind, call.targets = effect.kind, effect.targets
        return Conversation(agent, self.id or source.name, self.cwd, entries, source.skipped)

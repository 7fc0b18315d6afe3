"""A conversation while it is being read, and what the agents' readers have in common."""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from agentctx.core import shell
from agentctx.core.conversation import Conversation, Entry, Kind
from agentctx.core.events import Call
from agentctx.core.masking.commands import without_heredocs
from agentctx.ingest.sources import tools
from agentctx.ingest.sources.whole_file import Source

Piece = tuple[Kind, str]

_OPENING = re.compile(r"\s*<([\w-]+)(?: [^<>\n]*)?>")


class Draft:
    def __init__(self) -> None:
        self.id = self.cwd = ""
        self.turn = 0
        self.delegated = False  # A subagent's thread, whose prompts its parent wrote.
        self.entries: list[Entry] = []

    def add(self, kind: Kind, text: str | None, phase: str = "") -> Entry:
        """Entries without text, other than calls, are left out in the end."""
        if kind == "typed" and self.delegated:
            kind = "injected"
        self.entries.append(Entry(kind, text or "", self.turn, phase=phase))
        return self.entries[-1]

    def extend(self, pieces: Iterable[Piece]) -> list[Entry]:
        return [self.add(*piece) for piece in pieces]

    def feedback(self, text: str) -> Entry:
        """A reason for refusing a call is a person's, also in a subagent's thread."""
        self.entries.append(Entry("typed", text, self.turn))
        return self.entries[-1]

    def tool(self, id: str, name: str, args: Any) -> Entry:
        seq = len(self.entries)
        return self.called(tools.call(seq, 0, id or str(seq), name, args, self.cwd)[0], args)

    def called(self, call: Call, args: Any) -> Entry:
        written = _written(call, args)
        if call.kind == "shell" and isinstance(args, dict):
            call.command = without_heredocs(written).strip()  # The store's form cannot be run.
        self.entries.append(Entry("tool", "", self.turn, call, written))
        return self.entries[-1]

    def finish(self, agent: str, source: Source) -> Conversation:
        entries = [entry for entry in self.entries if entry.call or entry.text.strip()]
        for entry in entries:
            if (call := entry.call) and call.kind == "shell":
                effect = shell.classify(call.command, call.cwd)
                call.kind, call.targets = effect.kind, effect.targets
        return Conversation(agent, self.id or source.name, self.cwd, entries, source.skipped)


def peel(text: str, tags: dict[str, Kind]) -> Iterator[Piece]:
    """Parts the agent's elements at either end of a text from what a person typed between them.

    A tag within a sentence, or one that is never closed, is the person's own.
    """
    whole, after = text, list[Piece]()
    while (found := _OPENING.match(text)) and found[1] in tags:
        if not (end := _closed(text, found[1], found.end())):
            break
        yield tags[found[1]], text[:end].strip()
        text = text[end:].lstrip("\r\n")
    while tag := next((tag for tag in tags if text.rstrip().endswith(f"</{tag}>")), ""):
        if (start := text.rfind(f"\n<{tag}>")) < 0:
            break
        after.append((tags[tag], text[start:].strip()))
        text = text[:start].rstrip("\r\n")
    if text.strip() or text is whole:
        yield "typed", text
    yield from reversed(after)


def inside(tag: str, text: str) -> str:
    """The content of an element, which may itself mention the tag."""
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _closed(text: str, tag: str, start: int) -> int:
    """Where an element ends, or 0. What it quotes can hold the same tags, paired or not."""
    depth, end = 1, 0
    for found in re.compile(f"<(/?){tag}>").finditer(text, start):
        depth += -1 if found[1] else 1
        end = found.end() if found[1] else end
        if depth <= 0 and found[1] and _ends_element(text, found):
            break
    return end


def _ends_element(text: str, closing: re.Match[str]) -> bool:
    after = text[closing.end() : closing.end() + 1]
    return after in ("", "\r", "\n", "<") or text[closing.start() - 1] == "\n"


def _written(call: Call, args: Any) -> str:
    if tools.KINDS.get(call.tool.lower()) == "shell" and isinstance(args, dict):
        command = args.get("command") or args.get("cmd") or ""
        if isinstance(command, list):
            argv = [str(word) for word in command]
            return shell.shell_script(argv) or shlex.join(argv)
        return str(command)
    return "" if args is None else msgspec.json.encode(args).decode()

"""Our entry among one agent's MCP servers."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentctx.client.bridge import WORKSPACE
from agentctx.connect import json_text
from agentctx.connect.agents import Config
from agentctx.connect.entry import NAME, Document, Entry


class Registration(Entry):
    def __init__(self, config: Config, records: Path, tools: str | None = None) -> None:
        super().__init__(config.path, records, config.shape.has_comments)
        self._shape, self._section, self._tools = config.shape, config.shape.section, tools
        self.label = f"{self._section}.{NAME}"

    def is_mentioned(self) -> bool:
        """Return whether the file names us. Any other is no concern of `doctor`, even if broken."""
        try:
            return NAME.encode() in self.path.read_bytes()
        except OSError:
            return self._record.exists()

    def launcher(self) -> list[str]:
        argv = [] if (current := self.current()) is None else self._our_command(current)
        return [str(word) for word in argv[: argv.index("mcp")]] if argv else []

    def wanted(self, launcher: list[str]) -> Document:
        current, shape = self.current(), self._shape
        argv = ["mcp"] if current is None else self._our_command(current)
        argv = argv[argv.index("mcp") :]
        if shape.starts_elsewhere and not any(str(word).startswith("--repo") for word in argv):
            argv += ["--repo", WORKSPACE]
        if self._tools:
            pairs = zip(["", *argv], argv, strict=False)
            argv = [b for a, b in pairs if a != "--tools" and not b.startswith("--tools")]
            argv += ["--tools", self._tools]
        argv = [*launcher, *argv]
        command = {"command": argv} if shape.joined else {"command": argv[0], "args": argv[1:]}
        if current is None:
            new = ({"type": shape.type} if shape.type else {}) | command
            return ({shape.within: new} if shape.within else new) | dict(shape.extra)
        holder = self._holder(current)
        return dict(current | (command if holder is current else {shape.within: holder | command}))

    def restored(self) -> Any:
        if (current := self.current()) is not None:
            self._our_command(current)
        return super().restored()

    def _find(self, document: Document) -> Any:
        servers = document.get(self._section, {})
        if not isinstance(servers, dict):
            raise self._refusal(f"has no table of servers under `{self._section}`")
        return servers.get(NAME)

    def _depth(self, document: Document) -> int:
        return int(self._section in document)

    def _put(self, text: str, document: Document, wanted: Document) -> str:
        current, path = self._find(document), [self._section, NAME]
        if current is None:
            text = self._syntax.put(text, path, wanted)
        for keys, value in _differences(current, wanted) if current else ():
            text = self._syntax.put(text, [*path, *keys], value)
        document.setdefault(self._section, {})[NAME] = wanted
        return str(text)

    def _remove(self, text: str, document: Document, depth: int) -> str:
        del document[self._section][NAME]
        text = self._syntax.remove(text, [self._section, NAME])
        if not (depth or document[self._section]) and self._syntax is json_text:
            bare = json_text.remove(text, [self._section])
            text = bare if bare.count("/") == text.count("/") else text  # No comment goes.
        return text

    def _comparable(self, document: Document) -> Document:
        """Return the document without an empty section, which says the same as none."""
        return {self._section: {}} | document

    def _holder(self, entry: Document) -> Document:
        """Return the table that has the command. One written by hand may lack the inner table."""
        inner = entry.get(self._shape.within)
        return inner if isinstance(inner, dict) else entry

    def _our_command(self, entry: Any) -> list[str]:
        holder = self._holder(entry) if isinstance(entry, dict) else {}
        parts = [holder.get(key, []) for key in ("command", "args")]
        argv = [word for part in parts for word in (part if isinstance(part, list) else [part])]
        launcher = argv[: argv.index("mcp")] if "mcp" in argv else []
        if not launcher or os.path.basename(str(launcher[-1])) != NAME:
            raise self._refusal(f"has another program's server under the name `{NAME}`")
        return argv


def _differences(current: Document, wanted: Document) -> Iterator[tuple[list[str], Any]]:
    """Yield the keys that lead to each value that has to change, with its new value."""
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(current.get(key), dict):
            yield from (([key, *keys], new) for keys, new in _differences(current[key], value))
        elif current.get(key) != value:
            yield [key], value

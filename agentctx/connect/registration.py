"""Our entry among one agent's MCP servers."""

import os
from pathlib import Path
from typing import Any

from agentctx.connect import json_text
from agentctx.connect.agents import Config
from agentctx.connect.entry import NAME, Document, Entry


class Registration(Entry):
    def __init__(self, config: Config, records: Path, tools: str | None = None) -> None:
        super().__init__(config.path, records, config.lenient)
        self._config, self._section, self._tools = config, config.section, tools
        self.label = f"{config.section}.{NAME}"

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
        current = self.current()
        argv = ["mcp"] if current is None else self._our_command(current)
        argv = argv[argv.index("mcp") :]
        if self._config.repo and not any(str(word).startswith("--repo") for word in argv):
            argv += ["--repo", self._config.repo]
        if self._tools:
            pairs = zip(["", *argv], argv, strict=False)
            argv = [b for a, b in pairs if a != "--tools" and not b.startswith("--tools")]
            argv += ["--tools", self._tools]
        base = self._config.extra if current is None else current
        return dict(base | self._config.entry([*launcher, *argv]))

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
        for key in [key for key in wanted if current and current.get(key) != wanted[key]]:
            text = self._syntax.put(text, [*path, key], wanted[key])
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

    def _our_command(self, entry: Any) -> list[str]:
        parts = (
            [entry.get(key, []) for key in ("command", "args")] if isinstance(entry, dict) else []
        )
        argv = [word for part in parts for word in (part if isinstance(part, list) else [part])]
        launcher = argv[: argv.index("mcp")] if "mcp" in argv else []
        if not launcher or os.path.basename(str(launcher[-1])) != NAME:
            raise self._refusal(f"has another program's server under the name `{NAME}`")
        return argv

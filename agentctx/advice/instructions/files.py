"""Finds the instruction files that agents load at the start, through their links and imports."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from agentctx.advice.instructions.sections import Document, parsed
from agentctx.core.confinement import confined, is_secret, open_regular
from agentctx.core.errors import AgentctxError
from agentctx.core.text_files import NotUnicode, text_of, verbatim_text_of
from agentctx.ingest.sources.loading import Loading

LARGEST = 2 * 1024 * 1024  # Bytes. No model's window holds more.


@dataclass
class File:
    path: Path  # With links resolved.
    document: Document
    is_unicode: bool
    readers: list[str] = field(default_factory=list)  # Agents. Each loads it once.
    importing: set[int] = field(default_factory=set)  # Lines that bring in another file.

    @cached_property
    def offsets(self) -> list[int]:
        """The bytes before each line, and last those of all lines."""
        return [0, *accumulate(len(line.encode()) for line in self.document.lines)]


def loaded(root: Path, home: str, agents: Mapping[str, Loading]) -> list[File]:
    """Return the files that any of the agents loads in the checkout. `root` is a real path."""
    found: dict[Path, File] = {}

    def load(name: Path, agent: str, depth: int, is_cloned: bool) -> bool:
        """Return whether there is such a file. A clone's links and imports stay within it."""
        with suppress(AgentctxError, OSError, ValueError):
            path = confined(root, name) if is_cloned else Path(os.path.realpath(name))
            if not (file := found.get(path) or read(path)):
                return False
            found[path], loading = file, agents[agent]
            if agent not in file.readers:
                file.readers.append(agent)
                folder = (name if loading.imports_beside_link else path).parent
                for line, target in file.document.imports() if depth < loading.import_depth else ():
                    spelt = home + target[1:] if target.startswith("~/") else target
                    if load(folder / spelt.rstrip(".,;:)"), agent, depth + 1, is_cloned):
                        file.importing.add(line)
            return True
        return False

    for agent, loading in agents.items():
        for name in loading.user:
            load(name, agent, 0, False)
        for name in loading.project:
            load(name, agent, 0, name.is_relative_to(root))
    return list(found.values())


def read(path: Path) -> File | None:
    """Return the file at a real path, unless it is missing, too large, a secret or not text."""
    if is_secret(str(path)) or not os.path.isfile(path):
        return None
    with open_regular(path) as file:
        data = file.read(LARGEST + 1)
    if len(data) > LARGEST:
        return None
    try:
        text, is_unicode = verbatim_text_of(data), True
    except NotUnicode:
        text, is_unicode = text_of(data), False
    return None if "\0" in text else File(path, parsed(text), is_unicode)

"""Our entry among Claude Code's hooks, which runs `agentctx hook restore` after a compaction."""

import os
from pathlib import Path
from typing import Any

from agentctx.connect import json_text, shell_command
from agentctx.connect.entry import Document, Entry

_EVENT = ("hooks", "SessionStart")
_VERB = "hook restore"


class RestoreHook(Entry):
    label = "hooks.SessionStart (after a compaction)"

    def __init__(self, path: Path, records: Path) -> None:
        super().__init__(path, records, kind="-hook")

    def is_mentioned(self) -> bool:
        """Settings that we never touched are no concern of `disconnect`, even if broken."""
        try:
            return f" {_VERB}".encode() in self.path.read_bytes()
        except OSError:
            return os.path.exists(self._record)

    def launcher(self) -> list[str]:
        return shell_command.launcher(self.current(), _VERB)

    def wanted(self, launcher: list[str]) -> Document:
        command = shell_command.calling(launcher, _VERB)
        return (self.current() or {"type": "command"}) | {"command": command}

    def _find(self, document: Document) -> Any:
        places = self._places(document)
        return _at(document, places[0]) if places else None

    def _depth(self, document: Document) -> int:
        return ("hooks" in document) + ("SessionStart" in document.get("hooks", {}))

    def _put(self, text: str, document: Document, wanted: Document) -> str:
        if places := self._places(document):
            _at(document, places[0]).update(wanted)
            return json_text.put(text, [*places[0], "command"], wanted["command"])
        group = {"matcher": "compact", "hooks": [wanted]}
        if self._depth(document) == len(_EVENT):
            _at(document, _EVENT).insert(0, group)
            return json_text.prepend(text, _EVENT, group)
        document.setdefault("hooks", {})["SessionStart"] = [group]
        return json_text.put(text, _EVENT, [group])

    def _remove(self, text: str, document: Document, depth: int) -> str:
        for path in reversed(self._places(document)):
            # A group is no use without a hook, so it goes with its last one.
            for length in (len(path), len(_EVENT) + 1, *range(len(_EVENT), depth, -1)):
                holder = _at(document, path[: length - 1])
                del holder[path[length - 1]]
                text = json_text.remove(text, path[:length])
                if holder:
                    break
        return text

    def _places(self, document: Document) -> list[tuple[str | int, ...]]:
        """The paths to our hooks. The user may have moved or copied the one that we added."""
        events = document.get("hooks", {})
        groups = events.get("SessionStart", []) if isinstance(events, dict) else None
        if not isinstance(groups, list):
            raise self._refusal("has no list of hooks under `hooks.SessionStart`")
        return [
            (*_EVENT, outer, "hooks", inner)
            for outer, group in enumerate(groups)
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for inner, hook in enumerate(group["hooks"])
            if shell_command.is_ours(hook, _VERB)
        ]


def _at(value: Any, path: tuple[str | int, ...]) -> Any:
    for name in path:
        value = value[name]
    return value

"""One command of ours among an agent's hooks. All agents that have hooks list them alike."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

from agentctx.connect import json_text
from agentctx.connect.entry import Document, Entry


class HookEntry(Entry):
    """A subclass says what the command is, and how to recognise it."""

    verb: str
    group: Document = {}  # What a new group has besides our hook.
    goes_first = False

    def __init__(
        self, path: Path, records: Path, event: str, kind: str, lenient: bool = False
    ) -> None:
        super().__init__(path, records, lenient, kind)
        self._event = "hooks", event

    def is_mentioned(self) -> bool:
        """Return whether the settings may hold this hook.

        Settings that we never touched are no concern of `disconnect`, even if broken.
        """
        try:
            return f" {self.verb}".encode() in self.path.read_bytes()
        except OSError:
            return self._record.exists()

    def launcher(self) -> list[str]:
        return self._launcher_in(self.current())

    @abstractmethod
    def _launcher_in(self, hook: object) -> list[str]:
        """Return the words with which a hook starts agentctx, or none if the hook is not ours."""

    def _find(self, document: Document) -> Any:
        places = self._places(document)
        return _at(document, places[0]) if places else None

    def _depth(self, document: Document) -> int:
        return ("hooks" in document) + (self._event[1] in document.get("hooks", {}))

    def _put(self, text: str, document: Document, wanted: Document) -> str:
        if places := self._places(document):
            _at(document, places[0]).update(wanted)
            return json_text.put(text, [*places[0], "command"], wanted["command"])
        group, is_new = self.group | {"hooks": [wanted]}, self._depth(document) < len(self._event)
        groups = document.setdefault("hooks", {}).setdefault(self._event[1], [])
        groups.insert(0 if self.goes_first else len(groups), group)
        if is_new:
            return json_text.put(text, self._event, [group])
        add = json_text.prepend if self.goes_first else json_text.append
        return add(text, self._event, group)

    def _remove(self, text: str, document: Document, depth: int) -> str:
        around = len(self._event)
        for path in reversed(self._places(document)):
            # A group is no use without a hook, so it goes with its last one.
            for length in (len(path), around + 1, *range(around, depth, -1)):
                holder = _at(document, path[: length - 1])
                del holder[path[length - 1]]
                text = json_text.remove(text, path[:length])
                if holder:
                    break
        return text

    def _places(self, document: Document) -> list[tuple[str | int, ...]]:
        """Return the paths to our hooks. The user may have moved or copied the one we added."""
        events = document.get("hooks", {})
        groups = events.get(self._event[1], []) if isinstance(events, dict) else None
        if not isinstance(groups, list):
            where = ".".join(self._event) if isinstance(events, dict) else "hooks"
            raise self._refusal(f"has no list of hooks under `{where}`")
        return [
            (*self._event, outer, "hooks", inner)
            for outer, group in enumerate(groups)
            if isinstance(group, dict) and isinstance(group.get("hooks"), list)
            for inner, hook in enumerate(group["hooks"])
            if self._launcher_in(hook)
        ]


def _at(value: Any, path: tuple[str | int, ...]) -> Any:
    for name in path:
        value = value[name]
    return value

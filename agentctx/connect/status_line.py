"""Claude Code's status line. There is only one, so ours may have to stand in for the user's."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentctx.connect import json_text, shell_command
from agentctx.connect.entry import Document, Entry
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private

_KEY = "statusLine"
_VERB = "statusline"
_CALL = re.compile(rf"""\bagentctx['"]?\s+{_VERB}\b""")


class StatusLine(Entry):
    label = _KEY

    def __init__(self, path: Path, records: Path, replace: bool = False) -> None:
        super().__init__(path, records, kind="-statusline")
        self._replace = replace
        # Kept apart from the splice, which is void once anything else has changed the file.
        self._displaced = self._record.with_suffix(".displaced.json")

    def is_mentioned(self) -> bool:
        """Return whether the settings may hold our status line.

        Settings that we never touched are no concern of `disconnect`, even if broken.
        """
        try:
            return shell_command.is_ours(self.current(), _VERB)
        except AgentctxError:
            return self._record.exists()

    def is_users(self) -> bool:
        with suppress(AgentctxError):
            return self.current() is not None and not self.launcher()
        return False

    def is_edited(self) -> bool:
        """Return whether the status line calls us in a command that the user has made their own."""
        try:
            current = self.current()
        except AgentctxError:
            return False
        command = str(current.get("command")) if isinstance(current, dict) else ""
        return bool(_CALL.search(command)) and not shell_command.is_ours(current, _VERB)

    def launcher(self) -> list[str]:
        return shell_command.launcher(self.current(), _VERB)

    def wanted(self, launcher: list[str]) -> Document:
        current = self.current()
        if not (current is None or self._replace or shell_command.is_ours(current, _VERB)):
            raise AgentctxError(
                f"{self.path} already has a status line, which was left alone. Add --replace to "
                "use agentctx's instead; `agentctx disconnect claude` then puts yours back."
            )
        ours = {"type": "command", "command": shell_command.calling(launcher, _VERB)}
        return (current if isinstance(current, dict) else {}) | ours

    def connect(self, launcher: list[str]) -> None:
        self.wanted(launcher)  # A refusal must come before any record is touched.
        if not shell_command.is_ours(current := self.current(), _VERB):
            self._record.unlink(missing_ok=True)
            make_private(self._displaced.parent)
            write_atomically(self._displaced, json.dumps(current).encode(), 0o600)
        super().connect(launcher)

    def restored(self) -> Any:
        try:
            return json.loads(self._displaced.read_bytes())
        except (OSError, ValueError):
            return super().restored()

    def disconnect(self) -> None:
        super().disconnect()
        self._displaced.unlink(missing_ok=True)

    def _find(self, document: Document) -> Any:
        return document.get(_KEY)

    def _depth(self, document: Document) -> int:
        return 0

    def _put(self, text: str, document: Document, wanted: Document) -> str:
        current, document[_KEY] = document.get(_KEY), wanted
        command = {"command": wanted.get("command")} if isinstance(wanted, dict) else {}
        if isinstance(current, dict) and current | command == wanted:
            return json_text.put(text, [_KEY, "command"], wanted["command"])  # The layout stays.
        return json_text.put(text, [_KEY], wanted)

    def _remove(self, text: str, document: Document, depth: int) -> str:
        if (theirs := self.restored()) is not None:
            return self._put(text, document, theirs)
        del document[_KEY]
        return json_text.remove(text, [_KEY])

"""The skill that tells an agent how to answer questions about cost. The whole file is ours."""

import json
import shlex
from contextlib import suppress
from hashlib import sha256
from importlib import resources
from pathlib import Path
from typing import Any

from agentctx.connect import leftovers, user_files
from agentctx.connect.entry import NAME, Document
from agentctx.core.errors import AgentctxError
from agentctx.core.files import write_atomically
from agentctx.core.folders import make_private

_WHERE = "\nIf `agentctx` is not on the PATH, run it as: "


def text() -> str:
    """Return the skill as the plugin has it too."""
    return resources.files(__package__).joinpath("SKILL.md").read_text("utf-8")


class Skill:
    """It is connected and disconnected like an `Entry`. One that the user has edited is theirs."""

    label = "the skill"

    def __init__(self, skills: Path, records: Path) -> None:
        self.path = skills / NAME / "SKILL.md"
        self._record = records / f"{_hash(bytes(self.path))[:16]}-skill.json"

    def is_mentioned(self) -> bool:
        return self._record.exists()

    def is_users(self) -> bool:
        """Return whether there is a file that is not as we wrote it."""
        with suppress(AgentctxError):
            data = user_files.read(self.path)
            return data is not None and _hash(data) != self._recorded()[0]
        return False

    def launcher(self) -> list[str]:
        return shlex.split(current["command"]) if (current := self.current()) else []

    def current(self) -> Document | None:
        data = user_files.read(self.path)
        return None if data is None or self.is_users() else _described(data.decode())

    def wanted(self, launcher: list[str]) -> Document:
        return _described(f"{text()}{_WHERE}{shlex.join(launcher)}\n")

    def restored(self) -> None:
        return None

    def connect(self, launcher: list[str]) -> None:
        if self.is_users():
            raise user_files.refusal(
                self.path, "is not as agentctx wrote it", "Move it away first."
            )
        data = self.wanted(launcher)["text"].encode(errors="replace")
        made = list(map(str, leftovers.missing(self.path))) or self._recorded()[1]
        make_private(self._record.parent)
        write_atomically(self._record, json.dumps([_hash(data), made]).encode(), 0o600)
        user_files.write(self.path, data, 0o644)

    def disconnect(self) -> None:
        user_files.write(self.path, None)
        origin = leftovers.Origin(list(map(Path, self._recorded()[1])))
        leftovers.hand_over(self._record.parent, self.path, origin)
        self._record.unlink(missing_ok=True)

    def lateness(self) -> tuple[bool, int]:
        return True, 0

    def _recorded(self) -> list[Any]:
        """Return the hash of the file that we wrote, and the paths that did not exist."""
        try:
            return list(json.loads(self._record.read_bytes()))
        except (OSError, ValueError, TypeError):
            return ["", []]


def _described(text: str) -> Document:
    return {"type": "skill", "command": text.rpartition(_WHERE)[2].strip(), "text": text}


def _hash(data: bytes) -> str:
    return sha256(data).hexdigest()

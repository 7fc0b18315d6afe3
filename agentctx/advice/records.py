"""Applied fixes with their backups: a private file for each, in the data folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from agentctx.advice.actions import Kind, Lever, Relocation
from agentctx.connect.settings_file import Setting
from agentctx.core import locks
from agentctx.core.agents import AGENTS
from agentctx.core.files import write_atomically
from agentctx.core.folders import Folders, make_private

FIRST_AGENT = "claude"  # Its fixes' ids have no prefix, and its first records name no agent.
USER = ""  # The project of a fix that holds in all projects.


class Offer(Struct):
    """The advice as it stood when it was applied."""

    id: str
    kind: Kind
    title: str
    evidence: str
    risk: str
    metric: str
    saving_usd: float | None
    basis: str
    setting: Setting | None = None  # The first records have one setting, and no lever.
    lesson: str = ""
    arm: dict[str, Any] | None = None
    agent: str = FIRST_AGENT
    settings: list[Setting] = []
    lever: Lever | None = None
    saving_low_usd: float | None = None
    moves: list[Relocation] = []
    levers: dict[str, Lever] = {}

    def __post_init__(self) -> None:
        if self.setting:
            self.settings, self.lever, self.setting = [self.setting], _lever(self), None


class Backup(Struct):
    path: str
    before: bytes | None  # None if there was no such file.
    after: bytes
    made_folder: bool = False
    made_above: int = 0  # Further folders that were made, above the file's own.


class Applied(Struct):
    offer: Offer
    project: str
    at: int
    backup: Backup | None = None
    in_plan: bool = False
    order: int = 0  # Among those that were applied at the same time.
    checkout: str = ""  # In which a move changed the files
    backups: list[Backup] = []  # that these are of.


def _lever(offer: Offer) -> Lever | None:
    limits, value = AGENTS[offer.agent].limits, offer.setting and offer.setting.value
    if isinstance(value, int) and limits:
        return Lever("cap_output", value, limits.shell)
    if offer.id.startswith("cache-ttl-"):
        return Lever("cache_ttl", str(value))
    return Lever("drop", parts=(f"mcp:{offer.id.removeprefix('disable-mcp-')}",))


class Records:
    def __init__(self, folders: Folders) -> None:
        self._folder = folders.data / "fixes"

    def load(self, warnings: list[str], *projects: str) -> list[Applied]:
        """Return the fixes of these projects, or of all if none is named. The latest is first."""
        found = []
        for path in self._folder.glob("*.json"):
            try:
                found.append(msgspec.json.decode(path.read_bytes(), type=Applied))
            except (OSError, msgspec.DecodeError) as error:
                warnings.append(f"{path} cannot be read ({error}). Restore or delete it.")
        wanted = (each for each in found if not projects or each.project in projects)
        return sorted(wanted, key=lambda each: (-each.at, -each.order))

    @contextmanager
    def changing(self) -> Iterator[None]:
        make_private(self._folder)
        with locks.holding(self._folder):
            yield

    def save(self, applied: Applied) -> None:
        if applied.offer.arm:
            arms = json.dumps({"trial": applied.offer.arm}, indent=2)
            write_atomically(self.arms(applied), arms.encode(), 0o600)
        write_atomically(self.path(applied), msgspec.json.encode(applied), 0o600)

    def remove(self, applied: Applied) -> None:
        self.arms(applied).unlink(missing_ok=True)
        self.path(applied).unlink(missing_ok=True)

    def path(self, applied: Applied) -> Path:
        name = sha256(f"{applied.project}\0{applied.offer.id}".encode()).hexdigest()[:12]
        return self._folder / f"{name}.json"

    def arms(self, applied: Applied) -> Path:
        return self._folder / "arms" / self.path(applied).name

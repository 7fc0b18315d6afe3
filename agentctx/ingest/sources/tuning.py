"""What can be asked of an agent's settings, and the answers. Its `settings.py` is a Tuner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from agentctx.connect.settings_file import Setting
from agentctx.core.caller import Caller

Lifetime = Literal["5m", "1h"]


class Where(NamedTuple):
    caller: Caller
    project: str | None  # None stands for the user's own level, which is all projects.


@dataclass(frozen=True)
class Compact:
    tokens: int  # The size of the context at which the agent compacts.


@dataclass(frozen=True)
class Cap:
    characters: int  # Of one tool result.


@dataclass(frozen=True)
class CacheLifetime:
    ttl: Lifetime
    subagents: bool = False  # Otherwise the main thread.


@dataclass(frozen=True)
class ServerOff:
    name: str  # As transcripts spell it.


@dataclass(frozen=True)
class ConnectorsOff:
    """Stands for all the MCP servers that come from a claude.ai account."""


@dataclass(frozen=True)
class PluginOff:
    name: str  # A key of `InForce.plugins`.


@dataclass(frozen=True)
class SkillsOff:
    names: tuple[str, ...]


Wish = Compact | Cap | CacheLifetime | ServerOff | ConnectorsOff | PluginOff | SkillsOff


class Plugin(NamedTuple):
    id: str  # With its marketplace.
    works_unseen: bool  # It may have hooks, a language server or the like, which make no calls.
    servers: tuple[str, ...] = ()  # As transcripts spell them.


class Off(NamedTuple):
    """What is not loaded, by the names that transcripts use."""

    servers: frozenset[str] = frozenset()
    skills: frozenset[str] = frozenset()
    plugins: frozenset[str] = frozenset()
    connectors: bool = False


@dataclass(frozen=True)
class InForce:
    """What an agent's configuration says now. None means that the agent's default holds."""

    threshold: int | None = None  # In tokens. A model's own window can make it compact sooner.
    never_compacts: bool = False
    cap: int | None = None  # In characters.
    cache_ttl: Lifetime | None = None
    subagent_cache_ttl: Lifetime | None = None
    servers: Mapping[str, Any] = field(default_factory=dict)  # Entries, also of those that are off.
    plugins: Mapping[str, Plugin] = field(default_factory=dict)  # Only the enabled ones.
    off: Off = field(default_factory=Off)


class Change(NamedTuple):
    path: Path
    settings: list[Setting]  # Empty, or already in the file, if nothing needs doing.
    shared: bool  # git tracks the file, so the change reaches the team.
    # The same for `rig`. Its baseline has no MCP servers, so a server's arm is the one that has it.
    arm: dict[str, Any] | None = None
    note: str = ""  # What else the user should know of it.


class Blocked(NamedTuple):
    reason: str  # Why the change would not work, and the remedy.


class Tuner(Protocol):
    """`model` and `version` are those of the latest sessions, or empty if they are not known."""

    def in_force(self, where: Where, model: str = "", version: str = "") -> InForce:
        """Return what holds now. A file that cannot be read or parsed counts as empty."""

    def change(
        self, where: Where, wish: Wish, model: str = "", version: str = ""
    ) -> Change | Blocked | None:
        """Return how to grant the wish, or None if the agent has no such setting."""

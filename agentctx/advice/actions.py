"""What a fix does, as data. `records` stores these, so their field names must stay."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from agentctx.connect.settings_file import Setting

Kind = Literal["setting", "gotcha", "readers", "context"]
LeverKind = Literal["compact_at", "cap_output", "cache_ttl", "subagent_cache_ttl", "drop"]


class Lever(Struct, frozen=True):
    """What a setting does to a session, so that a follow-up can replay it in reverse."""

    kind: LeverKind
    value: int | str = 0
    before: int = 0  # The threshold or the cap that it replaces.
    parts: tuple[str, ...] = ()  # That it leaves out of the context.


class Action(NamedTuple):
    id: str  # As `fix apply` takes it.
    kind: Kind
    metric: str  # A key of `followup.observed.METRICS`.
    file: str = ""
    settings: tuple[Setting, ...] = ()
    lever: Lever | None = None
    lesson: str = ""
    arm: dict[str, Any] | None = None  # For the referee, unless it has one built in.

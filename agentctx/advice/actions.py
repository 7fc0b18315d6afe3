"""What a fix does, as data. `records` stores these, so their field names must stay."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from agentctx.connect.settings_file import Setting

Kind = Literal["setting", "gotcha", "readers", "context", "move"]
LeverKind = Literal["compact_at", "cap_output", "cache_ttl", "subagent_cache_ttl", "drop", "move"]


class Relocation(Struct, frozen=True):
    """A section of an instruction file, and where it goes. Paths count from the checkout's top."""

    source: str
    start: int  # Of the body, in characters.
    heading: str  # It stays, and has the blank lines after it.
    body: str
    pointer: str  # It takes the body's place. After its first line come the orders that stay.
    target: str
    block: str  # What the target gets, with LF line ends.
    front_matter: str = ""
    importers: tuple[str, ...] = ()


class Deferred(Struct, frozen=True):
    """Text that is no longer there at the start."""

    tokens: int
    file: str  # A session has it after all if it reads this,
    triggers: tuple[str, ...]  # or uses one of these paths.


class Lever(Struct, frozen=True):
    """What a setting does to a session, so that a follow-up can replay it in reverse."""

    kind: LeverKind
    value: int | str = 0
    before: int = 0  # The threshold or the cap that it replaces.
    parts: tuple[str, ...] = ()  # That it leaves out of the context.
    # For a move, `value` is the tokens that it takes out, and `before` the startup context.
    deferred: tuple[Deferred, ...] = ()
    instructed: int = 0  # As a course had it before.


class Action(NamedTuple):
    id: str  # As `fix apply` takes it.
    kind: Kind
    metric: str  # A key of `followup.observed.METRICS`.
    file: str = ""
    settings: tuple[Setting, ...] = ()
    lever: Lever | None = None
    lesson: str = ""
    arm: dict[str, Any] | None = None  # For the referee, unless it has one built in.
    moves: tuple[Relocation, ...] = ()  # Within the checkout that `file` names.
    levers: dict[str, Lever] | None = None  # By agent, where it acts on several.

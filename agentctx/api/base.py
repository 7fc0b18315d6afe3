"""What an operation is, and the parts that many results share."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, NamedTuple, NotRequired, TypedDict, TypeVar

from agentctx.core.totals import PlainTotals

P = TypeVar("P", bound=tuple[object, ...])
R = TypeVar("R", bound="Reply")

Progress = Callable[[int, int], None]  # How much is done, and how much there is.


class Reply(TypedDict):
    """What any result may carry."""

    notices: NotRequired[list[str]]  # For standard error.
    demo: NotRequired[bool]


class Text(Reply):
    text: str


class Op(NamedTuple, Generic[P, R]):
    name: str
    params: type[P]
    result: type[R]
    # "caller": it needs the caller's own process, for its keys, its terminal or a heavy import.
    # "caller-if-model": so does this one, once the user has opted in to a model.
    runs: Literal["anywhere", "caller", "caller-if-model"] = "anywhere"


class NoParams(NamedTuple):
    pass


def flattened(params: Any) -> dict[str, Any]:
    """Return the parameters by name, as the socket carries them. Nested ones join the others."""
    flat: dict[str, Any] = {}
    for name, value in params._asdict().items():
        flat |= flattened(value) if hasattr(value, "_asdict") else {name: value}
    return flat


def unflattened(kind: Any, flat: Mapping[str, Any]) -> Any:
    """Return parameters of that type. Raise TypeError for a name that it lacks."""
    left, nested = dict(flat), {}
    for name, default in kind._field_defaults.items():
        if hasattr(default, "_asdict"):
            own = {key: left.pop(key) for key in flattened(default) if key in left}
            nested[name] = unflattened(type(default), own)
    return kind(**left, **nested)


class SkippedFile(TypedDict):
    path: str
    reasons: dict[str, int]
    error: str | None


class Unseen(TypedDict):
    """Skips that may shorten a total, and that the user has not been told of."""

    reasons: dict[str, int]
    ids: list[str]


class Skipped(TypedDict):
    reasons: dict[str, int]
    file_count: int
    files: list[SkippedFile]
    may_be_short: bool
    unseen: Unseen


class IngestReport(TypedDict):
    transcripts: int
    skipped: Skipped
    looked_in: NotRequired[list[str]]  # Only where there is no history at all.


class Ingested(Reply):
    """The result of an operation that first read what is new on disk."""

    ingest: NotRequired[IngestReport]  # A team's reports read nothing.


class Unlogged(TypedDict):
    responses: int
    compactions: int
    searches: int


class Omitted(TypedDict):
    """What one agent does not record, and the fields of the totals that are too low for it."""

    agent: str
    note: str
    classes: list[str]


class BesideTotals(TypedDict):
    """What a reader must know about the totals that these fields stand beside."""

    unlogged_usd: float | None
    unlogged: Unlogged | None
    not_recorded: list[Omitted]
    learned_models: list[str]
    unmatched_prices: list[str]


class Qualified(BesideTotals):
    """Totals, with all that qualifies them."""

    totals: PlainTotals
    unpriced_models: list[str]


class Machine(TypedDict):
    user: str
    host: str
    pushed_at: str | None
    this: bool


class Coverage(TypedDict):
    """The machines behind a team's figures."""

    server: str
    machines: list[Machine]
    partial_sessions: NotRequired[int]


class Due(Reply):
    due: bool  # Whether a job of the daemon should run now.


class SkipIds(NamedTuple):
    ids: list[str]


ACKNOWLEDGE_SKIPS = Op("acknowledge_skips", SkipIds, Reply)

"""Claude Code's readings of its limits: in the status line's input, a refusal, or its own cache."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from agentctx.core.caller import Caller
from agentctx.core.clock import instant
from agentctx.core.events import Quota

if TYPE_CHECKING:
    from agentctx.ingest.sources.claude.records import QuotaLimits

_MINUTES = {"five_hour": 300, "seven_day": 10_080}
_KINDS = {"session": "five_hour", "weekly_all": "seven_day", "weekly_scoped": "seven_day"}


class _Cache(msgspec.Struct, rename="camel"):
    fetched_at_ms: float
    utilization: dict[str, Any]


class _State(msgspec.Struct, rename="camel"):
    """The one part of `.claude.json` that is decoded."""

    cached_usage_utilization: _Cache


def source(caller: Caller) -> str:
    from agentctx.connect import parts  # The status line, which imports this, has no use for it.

    line, how = parts.status_line(caller), "Run `agentctx connect claude --statusline`."
    if line.is_mentioned() or line.is_edited():
        how = (
            "Yours is connected, so readings come as you work in a terminal. Sessions in an "
            "editor, with `-p` or on an API key give none."
        )
    elif line.is_users():
        how = "Have your own pass its input on, as docs/guides/statusline.md shows."
    return (
        "With a subscription, Claude Code hands a reading to the status line after each response. "
        f"{how} Typing /usage in Claude Code gives a single one."
    )


def in_status_line(rate_limits: object, at: int) -> list[Quota]:
    return list(_windows(rate_limits, "used_percentage", at))


def refusal(said: "QuotaLimits", at: int) -> Quota | None:
    if said.status != "rejected":
        return None
    return _reading(said.rate_limit_type or "", 100, said.resets_at, at, refused=True)


def cached(caller: Caller) -> list[Quota]:
    """Return the readings that /usage last fetched, dated by that fetch."""
    path = Path(caller.place("$CLAUDE_CONFIG_DIR/.claude.json|~/.claude.json"))
    try:
        cache = msgspec.json.decode(path.read_bytes(), type=_State).cached_usage_utilization
    except (OSError, ValueError, RecursionError):  # Most users' file has no such part.
        return []
    at, listed = instant(cache.fetched_at_ms), cache.utilization.get("limits")
    found = list(_windows(cache.utilization, "utilization", at))
    for each in listed if isinstance(listed, list) else ():
        kind = _KINDS.get(str(_part(each, "kind")), "")
        if _part(each, "kind") == "weekly_scoped":
            kind += f"_{_part(each, 'scope', 'model', 'display_name') or 'scoped'}".lower()
        if reading := _reading(kind, _part(each, "percent"), _part(each, "resets_at"), at):
            found.append(reading)
    return found


def _windows(said: object, field: str, at: int) -> Iterator[Quota]:
    for kind, window in said.items() if isinstance(said, dict) else ():
        if reading := _reading(kind, _part(window, field), _part(window, "resets_at"), at):
            yield reading


def _reading(
    kind: str, used: object, resets: object, at: int, refused: bool = False
) -> Quota | None:
    """Return the reading, if it is a sound one. A kind such as "seven_day_opus" has a name."""
    span = next((each for each in _MINUTES if kind.startswith(each)), None)
    if not (span and at and isinstance(used, int | float) and 0 <= used <= 1000):
        return None
    if not (resets_at := instant(resets)):  # No window is open.
        return None
    name = kind.removeprefix(span).strip("_")[:80].encode(errors="replace").decode()
    return Quota(name, _MINUTES[span], resets_at, used, at, at, refused)


def _part(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value

"""Instants are milliseconds since 1970 in UTC. Days belong to the user's time zone."""

import io
import re
import struct
import time
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from agentctx.core.errors import AgentctxError, UsageError

MINUTE = 60_000
DAY = 24 * 60 * MINUTE
FOREVER = 32_503_680_000_000  # The year 3000.
# Every zone's offset is a multiple of this, so no bucket straddles a local midnight.
BUCKET = 15 * MINUTE

_EPOCH = datetime.fromtimestamp(0, UTC)
_OFFSET = re.compile(
    r"(?P<base>[A-Za-z]*) ?(?P<sign>[+\u2212-]) ?(?P<hours>[0-9]{1,2})(?::?(?P<minutes>[0-9]{2}))?"
)
_QUARTERS = (0, 15, 30, 45)
_MILLISECOND = timedelta(milliseconds=1)


def now() -> int:
    return int(time.time() * 1000)


def instant(stamp: object) -> int:
    """Return the instant of an ISO 8601 text or an epoch number; 0 if it is neither."""
    try:
        millis = (datetime.fromisoformat(stamp) - _EPOCH) // _MILLISECOND  # type: ignore[arg-type]
    except ValueError:
        return 0
    except TypeError:  # Rare, and this runs for nearly every line of a transcript.
        if isinstance(stamp, str):
            return instant(datetime.fromisoformat(stamp).replace(tzinfo=UTC).isoformat())
        if not isinstance(stamp, int | float) or not 0 < stamp < FOREVER:
            return 0
        millis = int(stamp if stamp > 1e11 else stamp * 1000)
    return millis if 0 < millis < FOREVER else 0


def local(at: int, zone: tzinfo) -> datetime:
    return datetime.fromtimestamp(at / 1000, zone)


def iso(at: int, zone: tzinfo) -> str:
    return local(at, zone).isoformat(timespec="seconds")


def wall_seconds(at: int, zone: tzinfo) -> int:
    """Return the local time as seconds since 1970, for a reader that knows no time zones."""
    return int(local(at, zone).replace(tzinfo=UTC).timestamp())


def is_within(hours: str, at: int, zone: tzinfo) -> bool:
    """Return whether the local time is in a span such as "22:00-08:00". "" holds no time."""
    if not hours:
        return False
    start, end = (each.strip().zfill(5) for each in hours.split("-"))
    shown = local(at, zone).strftime("%H:%M")
    return start <= shown < end if start <= end else shown >= start or shown < end


def zone(name: str, variable: str | None = None) -> tzinfo:
    """Return the zone that `TZ` (the `variable`) names, or else the setting, or the machine's.

    `TZ` is read as other programs read it, so there UTC+2 is two hours behind. In the setting
    it is two hours ahead, as people mean it.
    """
    if not variable and (offset := _OFFSET.fullmatch(name.strip())):
        return _fixed(offset)
    name = (variable or name).removeprefix(":")
    try:
        if name and not name.startswith("/"):
            return _named(name)
        with open(name or "/etc/localtime", "rb") as file:
            return _with_rules(file.read())
    except (OSError, ValueError) as error:
        if name in ("", "/etc/localtime", "UTC"):
            return UTC
        raise AgentctxError(
            f"Unknown time zone {name!r}. Give TZ, or `timezone` in the settings, a name such as "
            "Europe/Paris."
        ) from error


def _fixed(offset: re.Match[str]) -> tzinfo:
    hours, minutes = int(offset["hours"]), int(offset["minutes"] or 0)
    if offset["base"].upper() not in ("", "UTC", "GMT") or hours > 14 or minutes not in _QUARTERS:
        raise AgentctxError(
            f"The time zone {offset[0]!r} is unclear. Give `timezone` in the settings a name such "
            "as Europe/Paris, or an offset such as UTC+2 or UTC-03:30."
        )
    ahead = timedelta(hours=hours, minutes=minutes)
    return timezone(ahead if offset["sign"] == "+" else -ahead)


def _named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        if not re.search(r"\d", name):
            raise ValueError(name) from None
    # zoneinfo reads POSIX rules such as "CET-1CEST,M3.5.0,M10.5.0" only from a file's footer.
    block = b"TZif2" + bytes(15) + struct.pack(">6l", 0, 0, 0, 0, 1, 1) + bytes(7)
    return _with_rules(block * 2 + f"\n{name}\n".encode())


@lru_cache(8)  # Zones are equal only if they are one object, and answers are remembered by zone.
def _with_rules(rules: bytes) -> tzinfo:
    return ZoneInfo.from_file(io.BytesIO(rules))


def midnight(day: date, zone: tzinfo) -> int:
    return int(datetime(day.year, day.month, day.day, tzinfo=zone).timestamp() * 1000)


def period(since: str | None, until: str | None, zone: tzinfo) -> tuple[int, int]:
    """Return the start of one local day and the end of another. Either may be left open."""
    start = midnight(_day(since), zone) if since is not None else 0
    end = midnight(_day(until) + timedelta(days=1), zone) if until is not None else FOREVER
    if since and until and start >= end:
        raise UsageError(f"The period starts ({since}) after it ends ({until}). Swap the dates.")
    return start, end


def _day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None
    return min(max(day, date(1970, 1, 1)), date(2999, 1, 1))

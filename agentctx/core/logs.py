"""The daemon's log: one line for each event, in a rotated file and on a terminal."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from agentctx.core.errors import AgentctxError
from agentctx.core.folders import make_private
from agentctx.core.masking import masked

LARGEST = 1 << 20
KEPT = 3


def start(path: Path, echo: bool) -> None:
    import structlog

    make_private(path.parent)
    handlers: list[logging.Handler] = [
        RotatingFileHandler(path, "a", LARGEST, KEPT, "utf-8", errors="backslashreplace"),
        *([logging.StreamHandler(sys.stderr)] if echo else []),
    ]
    logging.raiseExceptions = False  # Or a full disk would put a traceback in each line's place.
    logging.basicConfig(handlers=handlers, format="%(message)s", level=logging.WARNING)
    logging.getLogger("agentctx").setLevel(logging.INFO)
    structlog.configure(
        processors=[
            structlog.processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ", key="time"),
            structlog.processors.add_log_level,
            structlog.processors.format_exc_info,
            structlog.processors.LogfmtRenderer(key_order=["time", "level", "event"]),
            lambda logger, level, line: masked(str(line)),  # Errors can quote their input.
        ],
        logger_factory=lambda *_: logging.getLogger("agentctx"),
    )


def take_errors(path: Path) -> None:
    """Send standard error to the file. A service manager would fail for a missing folder."""
    with suppress(OSError, AgentctxError):
        make_private(path.parent)
        with path.open("wb") as file:
            os.dup2(file.fileno(), 2)


def tail(path: Path, count: int, follow: bool) -> Iterator[str]:
    """Yield the last lines, across rotations, and with `follow` the lines that come later."""
    older = b"".join(_read(Path(f"{path}.{number}")) for number in range(KEPT, 0, -1))
    seen = _read(path)
    lines = (older + seen).decode(errors="replace").splitlines()
    yield from lines[max(0, len(lines) - count) :]
    while follow:
        time.sleep(0.3)
        now = _read(path)
        is_rotated = not now.startswith(seen)
        fresh = _read(Path(f"{path}.1"))[len(seen) :] + now if is_rotated else now[len(seen) :]
        seen = now
        yield from fresh.decode(errors="replace").splitlines()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""

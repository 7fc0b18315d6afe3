"""The daemon's log: one line for each event, in a rotated file and on a terminal."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog

from agentctx.core.folders import make_private

LARGEST = 1 << 20
KEPT = 3


def start(path: Path) -> None:
    make_private(path.parent)
    handlers: list[logging.Handler] = [
        RotatingFileHandler(path, "a", LARGEST, KEPT, "utf-8", errors="backslashreplace"),
        logging.StreamHandler(sys.stderr),
    ]
    logging.basicConfig(handlers=handlers, format="%(message)s", level=logging.WARNING)
    logging.getLogger("agentctx").setLevel(logging.INFO)
    structlog.configure(
        processors=[
            structlog.processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ", key="time"),
            structlog.processors.add_log_level,
            structlog.processors.format_exc_info,
            structlog.processors.LogfmtRenderer(key_order=["time", "level", "event"]),
        ],
        logger_factory=lambda *_: logging.getLogger("agentctx"),
    )

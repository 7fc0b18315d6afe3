"""The daemon's logger."""

import sys

# If structlog finds rich, it loads 5 MB of it for a console renderer that we do not use.
if "rich" not in sys.modules:
    sys.modules["rich"] = None  # type: ignore[assignment]
    import structlog

    del sys.modules["rich"]
else:
    import structlog

log = structlog.get_logger()


def to_standard_error() -> None:
    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))

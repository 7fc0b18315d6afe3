"""The long-running process: lock, watch, listen."""

import sys

# If structlog finds rich, it loads 5 MB of it for a console renderer that we do not use.
if "rich" not in sys.modules:
    sys.modules["rich"] = None  # type: ignore[assignment]
    import structlog  # noqa: F401

    del sys.modules["rich"]

"""The release, and a stamp that tells two installations apart."""

import os

VERSION = "0.1.0"


def build() -> str:
    """Return a stamp that changes whenever agentctx is installed anew, even the same release."""
    try:
        return f"{VERSION}+{os.stat(__file__).st_mtime_ns}"
    except OSError:
        return "uninstalled"

"""The release, and a stamp that tells two installations apart."""

import os

VERSION = "0.1.0"


def build() -> str:
    """Changes whenever this file is installed anew, also under the same release number."""
    try:
        return f"{VERSION}+{os.stat(__file__).st_mtime_ns}"
    except OSError:
        return "uninstalled"

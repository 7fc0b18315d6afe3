"""What belongs to a model's name, and what is only put around it."""

import re

# What may follow a known name without making it another model: dates, revisions, "latest", and
# Google's endpoint for agents that bring their own tools.
DECORATION = re.compile(
    r"([-@](\d{8}|\d{4}-\d\d-\d\d|\d\d-\d\d|\d{3}|v\d+(:\d+)?|latest|customtools))*(:\d+)?"
)


def bare(name: str) -> str:
    """Return the name without a gateway's "vendor/" and Claude Code's "[1m]"."""
    return name.lower().removesuffix("[1m]").rpartition("/")[2]

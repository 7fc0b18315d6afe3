"""The columns and titles of the audit's layers."""

from collections.abc import Callable
from typing import Any

from agentctx.core.formats import count, minute, money, percent
from agentctx.core.phrases import Plain, is_priced

COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "subject": ("What", str),
    "file": ("File", str),
    "session": ("Session", lambda id: str(id)[:13]),
    "started": ("Started", lambda at: minute(str(at))),
    "at": ("When", lambda at: str(at)[5:16].replace("T", " ")),
    "thread": ("Thread", lambda role: "main" if role == "main" else "sub"),
    "cause": ("Likely cause", str),
    "idle_seconds": ("Idle", lambda seconds: f"{seconds // 60}m"),
    "reads_before_first_edit": ("Reads before edit", str),
    "edits": ("Edits", str),
    "pre_edit_share": ("Pre-edit share", percent),
    "count": ("Times", str),
    "retries": ("Retries", str),
    "sessions": ("Sessions", str),
    "reads": ("Reads", str),
    "reference_sessions": ("Unedited", str),
    "tokens": ("Tokens", count),
    "cost_usd": ("Cost", money),
    "extra_usd": ("Extra", money),
}
LEFT = ("subject", "file", "session", "started", "at", "thread", "cause")
TITLES = {
    "orientation": "Sessions by reads before their first edit.",
    "repeated": "Files read in two or more sessions. Tokens and cost are those of the sessions "
    "that left the file unedited.",
    "redundant": "Lines read again with no edit or compaction between.",
    "carried": "Oversized results. Tokens and cost are those of the part above the threshold, over "
    "all the requests that carried it.",
    "retries": "Failed calls. A retry fails in the same way again, with no edit between.",
    "churn": "Edits to a file beyond the third in one session.",
    "cache": "Requests that paid again for context that had been cached.",
    "startup": "What sessions start with, over all the requests that carried it.",
}


def table(result: Plain, rows: list[Plain]) -> tuple[list[str], list[list[str]], str]:
    """The header, the cells and each column's alignment. There must be a row."""
    priced = is_priced(result["totals"])
    keys = [key for key in COLUMNS if key in rows[0] and (priced or not key.endswith("_usd"))]
    return (
        [COLUMNS[key][0] for key in keys],
        [[COLUMNS[key][1](row[key]) for key in keys] for row in rows],
        "".join("<" if key in LEFT else ">" for key in keys),
    )

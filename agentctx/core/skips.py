"""The reasons for which part of a transcript is skipped, and which of them may shorten a total."""

UNKNOWN = "unknown record"
_WITH_COUNTS = " with token counts"


def unknown(kind: object, harmless: bool) -> str:
    """Return the reason for a record of a type that we do not know."""
    named = f"{UNKNOWN} {str(kind)[:40]!r}" if kind else UNKNOWN
    return named if harmless else named + _WITH_COUNTS


def may_hide_usage(reason: str) -> bool:
    return not reason.startswith(UNKNOWN) or reason.endswith(_WITH_COUNTS)

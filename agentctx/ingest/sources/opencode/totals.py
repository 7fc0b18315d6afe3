"""OpenCode's totals, which it keeps in each session's row."""

from collections.abc import Iterator

from agentctx.ingest.sources.stated import Stated
from agentctx.ingest.sources.whole_file import Source

BASIS = "each session's totals, which older versions lack"
_FIELDS = {
    "input": ["input"],
    "cache_read": ["cache.read"],
    "cache_write": ["cache.write"],
    "output": ["output", "reasoning"],
}
# Version 2 adds to the totals before it completes the message.
_AT_REST = """
    NOT EXISTS (SELECT 1 FROM session_message WHERE session_id = own.id AND type = 'assistant'
        AND seq = (SELECT max(seq) FROM session_message WHERE session_id = own.id)
        AND json_valid(data) AND json_extract(data, '$.time.completed') IS NULL)
"""


def stated(source: Source) -> Iterator[Stated]:
    """Yield each session's totals. After an upgrade, those in the new table go on from the old."""
    has_old, has_new = {"session", "message"} <= source.tables, "session_v2" in source.tables
    table = "session_v2" if has_new else "session"
    query = f"SELECT 1 FROM pragma_table_info('{table}') WHERE name = 'tokens_input'"
    if not (has_old or has_new) or not source.db.execute(query).fetchone():
        return
    totals = ", ".join(_own(fields, has_old) for fields in _FIELDS.values())
    is_old = "own.id IN (SELECT id FROM session)" if has_old else "0"
    for id, old, reasoning, *counts in source.db.execute(
        f"SELECT id, {is_old}, tokens_reasoning, {totals} FROM {table} AS own"
        f" WHERE {_AT_REST if has_new else 1}"
    ).fetchall():
        least = {kind: int(count or 0) for kind, count in zip(_FIELDS, counts, strict=True)}
        if old:  # Early releases had the reasoning in the output as well.
            least["output"] -= int(reasoning or 0)
        # Version 1 takes what the user undoes out of its totals, but it was paid for.
        yield Stated(id, least, {} if old else least)


def _own(fields: list[str], has_old: bool) -> str:
    """Return SQL for a session's total of these fields, less what a fork of version 1 copied."""
    total = " + ".join(f"tokens_{field.replace('.', '_')}" for field in fields)
    copied = " + ".join(f"total(json_extract(data, '$.tokens.{field}'))" for field in fields)
    rows = "message WHERE session_id = own.id AND time_created < own.time_created"
    return f"{total} - (SELECT {copied} FROM {rows} AND json_valid(data))" if has_old else total

"""Writes rows as CSV, JSON Lines or Parquet, without holding them all."""

import codecs
import csv
import json
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any, BinaryIO

from agentctx.core.text import safe

TEXTS = "request_id agent session subagent project branch model tier".split()
COUNTS = "input cache_read cache_write cache_write_1h output".split()
COLUMNS = ["time", *TEXTS, *COUNTS, "cost_usd", "title"]
ROW_GROUP = 10_000
# Spreadsheets skip leading blanks, and some take the full-width signs for the plain ones.
_FORMULA = re.compile(r"\s*[\t\r\n]|[\s\ufeff\u200b]*[-=+@\uff0d\uff1d\uff0b\uff20]")

Row = tuple[Any, ...]


def write_csv(rows: Iterator[Row], file: BinaryIO) -> None:
    def cell(text: str | None) -> str | None:
        if text and _FORMULA.match(text):
            text = f"'{text}"
        return safe(text) if text and watched else text

    watched = file.isatty()
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    writer.writerow(COLUMNS)
    for time, *rest, cost, title in rows:
        amount = None if cost is None else f"{Decimal(repr(cost)):f}"  # Never as 1e-05.
        texts, counts = rest[: len(TEXTS)], rest[len(TEXTS) :]
        writer.writerow([_iso(time), *map(cell, texts), *counts, amount, cell(title)])


def write_jsonl(rows: Iterator[Row], file: BinaryIO) -> None:
    for time, *rest in rows:
        file.write(f"{json.dumps(dict(zip(COLUMNS, (_iso(time), *rest), strict=True)))}\n".encode())


def write_parquet(rows: Iterator[Row], file: BinaryIO) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    kinds = [arrow.string()] * len(TEXTS) + [arrow.int64()] * len(COUNTS)
    kinds = [arrow.timestamp("ms", "UTC"), *kinds, arrow.float64(), arrow.string()]
    schema = arrow.schema(zip(COLUMNS, kinds, strict=True))
    with parquet.ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, ROW_GROUP)):
            writer.write_batch(arrow.record_batch(list(zip(*group, strict=True)), schema=schema))


def _iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


WRITERS: dict[str, Callable[[Iterator[Row], BinaryIO], None]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
}

"""Every counted request as a row of a file."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from agentctx.api.base import Ingested
from agentctx.api.export import EXPORT, Exported, ExportParams
from agentctx.core import clock, extras, files, private_output
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.fingerprints import fingerprint
from agentctx.core.totals import Totals, add_up, dollars
from agentctx.operations.base import Context, handles
from agentctx.operations.spend import gaps
from agentctx.operations.spend.export_formats import COLUMNS, WRITERS, Row
from agentctx.store import queries, requests, titles
from agentctx.store.queries import Scope

SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".pq": "parquet"}


@handles(EXPORT)
def export(context: Context, asked: ExportParams) -> Exported:
    out, format, since, until, agent, repo, reingest = asked
    path = None if out is None else Path(context.caller.absolute(out))
    if path and path.resolve() == context.store.resolve():
        raise UsageError(f"{path} is agentctx's store. Give --out another file.")
    format = format or _format_of(path)
    if format == "parquet":
        extras.need("pyarrow.parquet", "parquet")
    start, end = clock.period(since, until, context.zone)
    totals, unpriced = Totals(), set()

    def rows(scope: Scope) -> Iterator[Row]:
        nonlocal totals
        titled = titles.by_session(context.db)
        for each in requests.in_order(context.db, scope):
            used = Totals(1, *each[-5:])
            size = each.last_pass or used.tokens - used.output
            rates = context.prices.rates_for(each.model, each.tier, each.at, size)
            cost = rates.cost(used) + each.searches * rates.search if rates else 0
            totals = add_up([totals, (*used[:6], cost, not rates)])
            if not rates:
                unpriced.add(each.model)
            yield (
                clock.local(each.at, context.zone),
                # The letter keeps a spreadsheet from reading it as a number.
                f"r{fingerprint(f'{each.key} {each.family}') % 2**64:016x}",
                *(text or None for text in each[3:-7]),
                *each[-5:],
                dollars(cost) if rates else None,
                titled.get(each.session),
            )

    with _destination(path) as file:
        if format == "parquet" and file.isatty():
            raise UsageError("Parquet is not for a terminal. Add --out FILE, or redirect it.")
        report = context.catch_up(reingest)
        scope = Scope(start, end, None if repo is None else context.place(repo).project, agent)
        beside = gaps.beside_totals(context, scope)
        WRITERS[format](rows(scope), file)
        file.flush()
    return {
        "file": str(path) if path else None,
        "format": format,
        "columns": COLUMNS,
        "totals": totals.plain(),
        **beside,
        "unmeasured_sessions": len(queries.unmeasured_sessions(context.db, scope)),
        "unpriced_models": sorted(model or "(unknown)" for model in unpriced),
        **Ingested(ingest=report),
    }


def _format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix not in ("", ".csv", *SUFFIXES):
        raise UsageError(f"{suffix} names no format. Add --format csv, jsonl or parquet.")
    return SUFFIXES.get(suffix, "csv")


@contextmanager
def _destination(path: Path | None) -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
    elif path.is_dir():
        raise UsageError(f"{path} is a folder. Give --out the name of a file.")
    elif path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
        with path.open("ab") as file:  # A pipe or a device cannot be replaced.
            yield file
    else:
        with ExitStack() as stack:
            try:
                stack.enter_context(private_output.file(path))
                whole = stack.enter_context(files.replacing(path))
            except OSError as error:
                raise AgentctxError(
                    f"Cannot write {path}: {error.strerror}. "
                    "Check its folder, or give --out another file."
                ) from error
            yield whole

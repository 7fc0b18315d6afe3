"""The smart readers. Each call is recorded, so that `savings` can judge it."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from agentctx.api import readers as api
from agentctx.api.readers import Origin
from agentctx.contextlayer import applicability, notes
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import clock, tokens
from agentctx.core.errors import AgentctxError
from agentctx.core.projects import storable
from agentctx.core.text import shown
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, model_features
from agentctx.operations.reading import policy_choice
from agentctx.operations.reading.permitted import Permitted
from agentctx.reading import logs, native, places, streams
from agentctx.reading import search as searching
from agentctx.reading.reader import Reader
from agentctx.store import reader_calls

NOTES = 2500  # Characters of gotchas that come with a file.
SAMPLE = 3000  # Characters from which a text's tokens to a character are reckoned.


@handles(api.READ)
def read(context: Context, params: api.ReadParams) -> api.Reading:
    given, query, full, lines, policy, repo, origin = params
    workspace = checkouts.workspace(context, repo)
    rules, files = policy_choice.chosen(workspace, policy).policy, Permitted(workspace, origin)
    place = places.Place(given) if files.exists(given) else places.parse(given)
    path = files.meant(place.path)
    with files.opened(path) as (file, real):
        summarise = partial(model_features.summary, context)
        reader = Reader(file, str(real), _shown(workspace, real), summarise)
        if not (full or lines.strip()):
            lines = reader.around(place.line) if place.line else place.lines
        view = reader.view(rules, f"{place.name} {query}".strip(), full, lines)
        size = len(view.text)  # An agent's own tool reads a range just as well.
        if not lines.strip():
            size = _native_size(origin, reader.lines(), file)
    text = _found(place.path, path) + _gotchas(workspace, real, view.symbols) + view.text
    return _recorded(context, workspace, origin, ("read", str(real), view.strategy), text, size)


@handles(api.LOG)
def log(context: Context, params: api.LogParams) -> api.LogReading:
    given, lines, repo, origin = params
    workspace = checkouts.workspace(context, repo)
    with Permitted(workspace, origin).opened(given) as (file, real):
        digest = logs.digest(file, lines)
        size = _native_size(origin, streams.lines_in(file), file)
    return {
        **_recorded(context, workspace, origin, ("log", str(real), "log_tail"), digest.text, size),
        "lines": digest.lines,
        "errors": digest.errors,
        "warnings": digest.warnings,
    }


@handles(api.SEARCH)
def search(context: Context, params: api.SearchParams) -> api.SearchReading:
    pattern, root, limit, repo, origin = params[:5]
    workspace = checkouts.workspace(context, repo)
    files = Permitted(workspace, origin)
    root = files.meant(root) if root else str(workspace.root)
    folder, paths = files.listed(root)
    prefix = "" if folder == workspace.root else f"{_shown(workspace, folder)}/"
    query = searching.Query(
        pattern,
        limit,
        params.glob,
        params.type,
        params.before,
        params.after,
        params.output,
        below=files.locate(root)[1],
    )
    found = searching.search(folder, paths, query, prefix)
    # An agent's own tool keeps to a limit just as well.
    size = found.plain_size if limit in (0, api.HITS) else min(found.plain_size, len(found.text))
    size = native.printed(origin.client, size)
    result = _recorded(context, workspace, origin, ("search", "", "search"), found.text, size)
    return {**result, "hits": found.hits, "files": found.files}


def _found(given: str, path: str) -> str:
    return "" if path == given else f"[{shown(path)}]\n"


def _native_size(origin: Origin, lines: Iterable[str], file: BinaryIO) -> int:
    try:
        return native.read(origin.client, lines, os.fstat(file.fileno()).st_size)
    except streams.Unreadable:  # A digest makes do with an archive that is still being written.
        return native.REFUSAL


def _shown(workspace: Workspace, path: Path) -> str:
    return str(path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path)


def _gotchas(workspace: Workspace, path: Path, symbols: frozenset[str]) -> str:
    if not (workspace.is_initialised and path.is_relative_to(workspace.root)):
        return ""
    try:
        # One that is about everything would come with every read.
        known = [n for n in notes.read(workspace, notes.GOTCHAS) if n.places != ["*"]]
    except AgentctxError:
        return ""
    subject, lines = applicability.Subject(None, [_shown(workspace, path)], set(symbols)), ""
    for line in map(applicability.as_line, applicability.applying(known, subject)):
        lines += f"{line}\n" if len(lines) + len(line) < NOTES else ""
    return f"Gotchas:\n{lines}\n" if lines else ""


def _recorded(
    context: Context,
    workspace: Workspace,
    origin: Origin,
    what: tuple[str, str, str],
    text: str,
    size: int,
) -> api.Reading:
    """Record the call, and return its result.

    Both sides are converted to tokens at one rate, so that the estimate's error cancels.
    """
    tool, path, strategy = what
    sample = text[len(text) // 2 :][:SAMPLE] if len(text) > 2 * SAMPLE else text
    rate = tokens.estimate(sample) / len(sample) if sample else 0.25
    returned, own = round(len(text) * rate), round(size * rate)
    place = storable(workspace.project), tool, storable(path), strategy
    ids = origin.call, origin.digest, origin.schemas
    call = reader_calls.ReaderCall(clock.now(), *place, len(text), size, rate, *ids)
    if context.hurried:
        reader_calls.record_soon(context.db, context.store, call)
    else:
        reader_calls.record(context.db, call)
    return {"text": text, "strategy": strategy, "returned_tokens": returned, "native_tokens": own}

"""The smart readers. Each call is recorded, so that `savings` can judge it."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from agentctx.api import readers as api
from agentctx.api.readers import Origin
from agentctx.connect.denials import Denials
from agentctx.contextlayer import applicability, notes
from agentctx.contextlayer.access import Access
from agentctx.contextlayer.workspace import Workspace
from agentctx.core import clock, tokens
from agentctx.core.confinement import Refused
from agentctx.core.errors import AgentctxError
from agentctx.core.projects import storable
from agentctx.operations.base import Context, handles
from agentctx.operations.context import checkouts, model_features
from agentctx.operations.reading import policy_choice
from agentctx.reading import logs, native, streams
from agentctx.reading import search as searching
from agentctx.reading.reader import Reader
from agentctx.store import reader_calls

NOTES = 2500  # Characters of gotchas that come with a file.
SAMPLE = 3000  # Characters from which a text's tokens to a character are reckoned.


@handles(api.READ)
def read(context: Context, params: api.ReadParams) -> api.Reading:
    path, query, full, lines, policy, repo, origin = params
    workspace = checkouts.workspace(context, repo)
    rules = policy_choice.chosen(workspace, policy).policy
    with Access(workspace).opened(path) as (file, real):
        _refuse_if_denied(workspace, origin, path, real)
        summarise = partial(model_features.summary, context)
        reader = Reader(file, str(real), _shown(workspace, real), summarise)
        view = reader.view(rules, query, full, lines)
        size = len(view.text)  # An agent's own tool reads a range just as well.
        if not lines.strip():
            size = _native_size(origin, reader.lines(), file)
    text = _gotchas(workspace, real, view.symbols) + view.text
    return _recorded(context, workspace, origin, ("read", str(real), view.strategy), text, size)


@handles(api.LOG)
def log(context: Context, params: api.LogParams) -> api.LogReading:
    path, lines, repo, origin = params
    workspace = checkouts.workspace(context, repo)
    with Access(workspace).opened(path) as (file, real):
        _refuse_if_denied(workspace, origin, path, real)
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
    pattern, root, limit, repo, origin = params
    workspace = checkouts.workspace(context, repo)
    folder, paths = Access(workspace).files(root or str(workspace.root))
    denials = Denials(origin.client, workspace.caller, workspace.root)
    paths = [each for each in paths if not denials.source(f"{folder}/{each}")]
    prefix = "" if folder == workspace.root else f"{_shown(workspace, folder)}/"
    found = searching.search(folder, paths, pattern, limit, prefix)
    size = native.printed(origin.client, found.plain_size)
    result = _recorded(context, workspace, origin, ("search", "", "search"), found.text, size)
    return {**result, "hits": found.hits, "files": found.files}


def _refuse_if_denied(workspace: Workspace, origin: Origin, given: str, real: Path) -> None:
    """Raise if the agent's user has forbidden the file. Agents do not check our tools' paths."""
    denials = Denials(origin.client, workspace.caller, workspace.root)
    named = os.path.normpath(workspace.root / given)
    if source := denials.source(str(real)) or denials.source(named):
        raise Refused(f"A rule in {source} keeps you from reading {given}. Ask the user.")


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

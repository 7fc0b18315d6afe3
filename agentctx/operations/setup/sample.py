"""Makes a sample of transcripts, for a bug report or a test."""

import math
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from agentctx.api.sources import SAMPLE, Sampled, SampleParams
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.projects import storable
from agentctx.ingest import conversations, discovery
from agentctx.ingest.sampling.files import Sample
from agentctx.ingest.sampling.stand_ins import Words
from agentctx.ingest.sources.whole_file import SQLITE, Source
from agentctx.operations.base import Context, handles
from agentctx.store import queries, read_offsets

_NAME_ONE = "Name a transcript, a folder of them or a session's id, and the new file with --out."


@handles(SAMPLE)
def sample(context: Context, asked: SampleParams) -> Sampled:
    out = Path(context.caller.absolute(asked.out)) if asked.out else None
    if out and os.path.lexists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise UsageError(f"{out} exists already. Give --out a new name.")
    try:
        files, threads = _chosen(context, asked.of, with_session=bool(out))
        if not out and len(files) > 1:
            raise UsageError(
                f"That is {len(files):,} files. Add --out sample.zip, or --out FOLDER."
            )
        with TemporaryDirectory() as scratch:
            home, words = Path(scratch, "home"), Words()
            samples = {key: Sample(key, words, context.roots, threads) for key in {*files.values()}}
            written = [
                each
                for path, agent in sorted(files.items())
                for each in samples[agent].write(path, home, alone=not out)
            ]
            names = [str(each.relative_to(home)) for each in written]
            if not out:
                return {"out": None, "files": names, "text": _text(written[0])}
            if out.suffix == ".zip":
                shutil.make_archive(str(out.with_suffix("")), "zip", home)
            else:
                shutil.copytree(home, out, dirs_exist_ok=True)
            return {"out": storable(str(out)), "files": names, "text": None}
    except (OSError, sqlite3.Error) as error:
        raise AgentctxError(
            f"No sample was made: {error}. Check the paths and their permissions."
        ) from error


def _chosen(context: Context, wanted: str, with_session: bool) -> tuple[dict[str, str], list[str]]:
    """Return the transcripts with their agents, and the threads if only a session was named."""
    path, db = context.caller.absolute(wanted), context.db
    scanned = discovery.scan(context.roots).files
    known = {os.fsdecode(name): file.agent for name, file in scanned.items()}
    if os.path.isdir(path):
        chosen, threads = [name for name in known if name.startswith(f"{path}/")], list[str]()
    elif os.path.isfile(path):
        known[path] = known.get(path) or _author(path)
        chosen, threads = [path], []
        if with_session and not _is_database(path):
            context.catch_up()
            chosen += map(os.fsdecode, read_offsets.files_beside(db, os.fsencode(path)))
    else:
        context.catch_up()
        members = queries.threads_named(db, wanted)
        threads = list(members.values())
        chosen = [os.fsdecode(name) for id in members for name in read_offsets.files_of(db, id)]
        # A session of which nothing could be read is known only by its files' names.
        chosen = chosen or [name for name in known if len(wanted) >= 8 and wanted in name]
    if not (files := {name: known[name] for name in chosen if name in known}):
        raise UsageError(f"Found no transcript for {wanted}. {_NAME_ONE}")
    return files, threads


def _author(path: str) -> str:
    with ExitStack() as resources:
        if agent := conversations.author(Source(path, "", resources, math.inf)):
            return agent
    raise UsageError(f"{path} is not a transcript: it has no agent's records. {_NAME_ONE}")


def _is_database(path: str | Path) -> bool:
    with open(path, "rb") as file:
        return file.read(len(SQLITE)) == SQLITE


def _text(path: Path) -> str:
    """Return a file's text, or the SQL that makes a database."""
    if not _is_database(path):
        return path.read_text()
    with closing(sqlite3.connect(path)) as db:
        return "".join(f"{statement}\n" for statement in db.iterdump())

"""Reads one transcript into batches. Whatever goes wrong with it fails nothing else."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack

from agentctx.core.batches import Batch, Bookmark, Task
from agentctx.ingest import parsers
from agentctx.ingest.log import Log
from agentctx.ingest.transcript import Transcript


def read(index: int, task: Task) -> Iterator[Batch]:
    try:
        with ExitStack() as resources:
            yield from _batches(index, task, resources)
    except OSError as error:
        yield Batch(index, None, error=error.strerror or str(error), retry=True)
    except sqlite3.OperationalError as error:
        lasting = error.sqlite_errorcode == sqlite3.SQLITE_ERROR  # A table or column is missing.
        yield Batch(index, None, error=str(error), retry=not lasting)
    except Exception as error:  # A damaged database, or a parser's own fault.
        yield Batch(index, None, error=f"{type(error).__name__}: {error}"[:200])


def _batches(index: int, task: Task, resources: ExitStack) -> Iterator[Batch]:
    transcript = Transcript(task.path, task.mtime_ns // 10**6, resources)
    if task.bookmark and transcript.resume(task.bookmark):
        state, restart = task.bookmark.state, False
    else:
        state, restart = b"", task.reading is not None
    supersedes = restart and _still_holds(task, resources)
    while True:
        log = Log(task.skim)
        state = parsers.parse(task.agent)(transcript, state, log)
        mark = Bookmark(transcript.position, transcript.seal, state, dict(transcript.skipped))
        done, progress, damage = not transcript.more, transcript.progress, transcript.damage
        batch = Batch(index, mark, log.rows(), restart, done, progress, damage, False, supersedes)
        batch.titles = log.titles()
        yield batch
        if done:
            return
        restart = False


def _still_holds(task: Task, resources: ExitStack) -> bool:
    """Return whether the file begins with all that an older version of the parser read."""
    if task.outdated is None or not task.outdated.position:
        return False
    return Transcript(task.path, 0, resources).resume(task.outdated)

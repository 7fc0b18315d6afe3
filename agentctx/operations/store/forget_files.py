"""Finds and removes what agentctx has written about forgotten history outside the store."""

import json
import mmap
import os
import re
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from html import escape
from pathlib import Path
from typing import NamedTuple

from agentctx.advice.records import Records
from agentctx.contextlayer.workspace import key_of
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.guard.notes import Notes
from agentctx.operations.base import Context
from agentctx.store import backups, queries
from agentctx.store.forgetting import Order


class Leftover(NamedTuple):
    kind: str
    path: Path
    lines: re.Pattern[bytes] | None = None  # If set, only the lines that match are removed.


def find(context: Context, order: Order, origins: list[str | None], whole: bool) -> list[Leftover]:
    """Return what mentions the history. With `whole`, also all that is kept for its project."""
    session = queries.session_at(context.db, order.session) if order.session else None
    folders = [session.project] if session else [each for each in origins if each]
    meant = [
        each
        for each in queries.sessions(context.db, queries.Scope(order.since, order.until))
        if order.session in (None, each.id) and (not folders or each.project in folders)
    ]
    found = [*_digests(context, order, session, folders), *_guard_notes(context, meant)]
    if context.folders.report.exists():  # It is made again whenever it is opened.
        found.append(Leftover("opened report", context.folders.report))
    # In a store, a name runs straight on into the next value.
    needle = re.compile("|".join(map(re.escape, [session.native] if session else folders)).encode())
    for path in backups.set_aside(context.store):
        if any(_mentions(file, needle) for file in path.parent.iterdir()):
            found.append(Leftover("damaged store", path.parent))
    if whole:
        found += _of_project(context, folders)
    if names := [each.native for each in meant] + (folders if whole else []):
        needle = _pattern(names)
        logs = sorted(context.folders.logs.glob("*.log*"))
        found += [Leftover("lines of a log", log, needle) for log in logs if _mentions(log, needle)]
    return found


def remove(leftovers: list[Leftover]) -> None:
    for each in leftovers:
        if each.lines:
            with each.path.open("r+b") as file:  # In place, as the daemon has its log open.
                kept = [line for line in file if not each.lines.search(line)]
                file.seek(0)
                file.writelines(kept)
                file.truncate()
        elif each.path.is_dir() and not each.path.is_symlink():
            shutil.rmtree(each.path)
        else:
            each.path.unlink(missing_ok=True)


def _digests(
    context: Context, order: Order, session: queries.Session | None, folders: list[str]
) -> Iterator[Leftover]:
    """Yield the digests that name the project, if there is one, and may cover the period."""
    since = max(order.since, session.first_at if session else 0)
    until = min(order.until, session.last_at if session else order.until)
    first, last = (clock.local(at, context.zone).date() for at in (since, until))
    # Files are shown below their project's last name.
    needle = _pattern([*folders, *(f"{os.path.basename(folder)}/" for folder in folders)])
    for page in sorted(context.folders.digests.glob("*.html")):
        title = re.search(
            rb"for (all time|the week|the ([\d,]+) days?) to ([\d-]{10})", page.read_bytes()
        )
        if title:
            end = date.fromisoformat(title[3].decode())
            days = 36_500 if title[1] == b"all time" else int((title[2] or b"7").replace(b",", b""))
            if end < first or end - timedelta(min(days, 36_500)) > last:
                continue
        if _mentions(page, needle):
            yield from (Leftover("digest", path) for path in (page, page.with_suffix(".md")))


def _guard_notes(context: Context, sessions: list[queries.Session]) -> Iterator[Leftover]:
    """Yield the guard's note of each of these sessions, and of any that waits for its handoff."""
    for agent in AGENTS:
        notes, ids = Notes(context.caller.home, agent), {each.native for each in sessions}
        for native, note in notes.all().items():
            if native in ids or note.awaits in ids:
                yield Leftover("note of the guard", Path(notes.path(native)))


def _of_project(context: Context, folders: list[str]) -> Iterator[Leftover]:
    ours, needle = context.folders, _pattern(folders)
    for key in map(key_of, folders):
        for kind, folder in (
            ("index", ours.cache / "index"),
            ("learned gotchas", ours.data / "lessons"),
            ("enrolment", ours.enrolled),
        ):
            yield from (Leftover(kind, path) for path in sorted(folder.glob(f"{key}*")))
    records = Records(ours)
    for applied in records.load([]):
        if applied.project in folders:
            paths = records.path(applied), records.arms(applied)
            yield from (Leftover("record of a fix", path) for path in paths if path.exists())
    for plan in sorted(ours.data.glob("rig/*/plan.json")):
        if _mentions(plan, needle):
            yield Leftover("referee's run", plan.parent)


def _pattern(names: list[str]) -> re.Pattern[bytes]:
    """Return a pattern for any of the names as text, JSON or HTML. With none, all text matches."""
    spellings = {
        form for n in names for form in (n, json.dumps(n)[1:-1], escape(n), escape(n, False))
    }
    ends = (re.escape(form) + ("" if form.endswith("/") else r"(?![\w-])") for form in spellings)
    return re.compile("|".join(ends).encode())


def _mentions(path: Path, needle: re.Pattern[bytes]) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return needle.search(data) is not None

"""The agent's to-do list as it last stood. Tools are known by their arguments, not by agent."""

import json
import re
import sqlite3
from contextlib import closing, suppress
from typing import Any, NamedTuple

from agentctx.core.conversation import Entry

_TOOL = re.compile(r"todo|task_?(?:create|update)$|update_plan$|^sql$", re.I)
_TEXT = "content", "subject", "step", "title", "description"
_CLOSED = {"completed", "complete", "done", "cancelled", "canceled", "deleted"}
_CREATED = re.compile(r"#(\w+)")
_LISTED = re.compile(r"^#(\w+)\.? \[(\w+)\] (.+)", re.M)
_CHECKBOX = re.compile(r"^\s*[-*] \[(.)\] (.+)", re.M)
_TABLE = (
    "CREATE TABLE todos (id TEXT PRIMARY KEY, title, description, status DEFAULT 'pending',"
    " created_at, updated_at); CREATE TABLE todo_deps (todo_id, depends_on)"
)
_HARMLESS = (
    *(sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE, sqlite3.SQLITE_READ),
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION),
)


class Todo(NamedTuple):
    text: str
    status: str = "pending"
    detail: str = ""


class Todos(NamedTuple):
    open: list[Todo]
    closed: int
    place: int  # Of the entry that last changed the list.


def arguments(entry: Entry) -> dict[str, Any]:
    """Return a call's arguments, or none if they are not a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(given := json.loads(entry.arguments), dict):
            return given
    return {}


def todos(entries: list[Entry]) -> Todos:
    items: dict[str, Todo] = {}
    statements, last = [], 0
    for place, entry in enumerate(entries):
        if not entry.call or entry.failed or entry.call.kind != "other":
            continue
        if entry.call.tool == "TaskList":  # Subagents and other sessions change this list too.
            for id, status, text in _LISTED.findall(entry.text):
                items[id] = items.get(id, Todo(text))._replace(status=status)
        elif _TOOL.search(entry.call.tool) and (given := arguments(entry)):
            if "query" not in given:
                items, last = _changed(items, given, entry.text), place
            elif re.search(r"\b(?:into|update|delete from)\s+todos\b", str(given["query"]), re.I):
                statements.append(str(given["query"]))
                last = place
    listed = [todo for todo in _from_sql(statements) or items.values() if todo.text]
    still_open = [todo for todo in listed if todo.status.lower() not in _CLOSED]
    return Todos(still_open, len(listed) - len(still_open), last)


def _changed(items: dict[str, Todo], given: dict[str, Any], result: str) -> dict[str, Todo]:
    """Return the list after a call that gives all of it, some of it, or one task."""
    rows = given.get("todos", given.get("plan"))
    if isinstance(rows, str):
        boxes = enumerate(_CHECKBOX.findall(rows))
        return {str(n): Todo(text, "done" if x in "xX" else "pending") for n, (x, text) in boxes}
    if isinstance(rows, list):
        kept = items if given.get("merge") else {}
        named = (
            (str(row.get("id", n)), row) for n, row in enumerate(rows) if isinstance(row, dict)
        )
        return kept | {id: _updated(kept.get(id), row) for id, row in named}
    if "taskId" in given:
        id = str(given["taskId"])
    elif "subject" in given:
        id = created[1] if (created := _CREATED.search(result)) else str(len(items) + 1)
    else:
        return items
    return items | {id: _updated(items.get(id), given)}


def _updated(old: Todo | None, row: dict[str, Any]) -> Todo:
    old = old or Todo("")
    names = _TEXT[:-1] if old.text else _TEXT  # A description stands in for a missing title.
    text = next((str(row[name]) for name in names if row.get(name)), old.text)
    detail = str(row.get("description") or old.detail)
    return Todo(text, str(row.get("status") or old.status), "" if detail == text else detail)


def _from_sql(statements: list[str]) -> list[Todo]:
    """Return the list of an agent that keeps it in a table, by running its statements in memory."""
    if not statements:
        return []
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(_TABLE)
        # A transcript may hold anything, so it can neither open a file nor run for long.
        db.set_authorizer(lambda action, *_: int(action not in _HARMLESS))
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 100_000)
        db.set_progress_handler(lambda: 1, 100_000)
        for statement in statements:
            with suppress(sqlite3.Error, ValueError):
                db.executescript(statement)
        db.set_progress_handler(None, 0)
        db.text_factory = lambda data: data.decode(errors="replace")
        rows = db.execute("SELECT title, status, description FROM todos ORDER BY rowid")
        return [Todo(*(str(each or "") for each in row)) for row in rows]

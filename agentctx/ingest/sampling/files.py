"""Writes the files of a sample where their agent would keep them in a home folder."""

import json
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from agentctx.core.caller import Caller
from agentctx.ingest import decoding, parsers
from agentctx.ingest.discovery import Root
from agentctx.ingest.log import Log
from agentctx.ingest.sampling.records import Disguise
from agentctx.ingest.sampling.stand_ins import Words
from agentctx.ingest.sources.whole_file import SQLITE
from agentctx.ingest.transcript import Transcript

T = TypeVar("T")

_HOME = "/home"  # Stands for the sample's folder.
_OLDEST = 4e8  # Seconds. A zip cannot hold a time before 1980.
_SUFFIXES = set("jsonl json record meta messages db vscdb yaml project_root".split())
_OF_HISTORY = re.compile("session|message")  # A table that no parser reads yet may come to matter.


class _Watched(Transcript):
    """A transcript that notes the files and tables that its parser opens."""

    def __init__(self, path: str, resources: ExitStack) -> None:
        super().__init__(path, 0, resources)
        self.files, self.tables = {path}, set[str]()

    def document(self, kind: type[T], path: str | None = None) -> T | None:
        self.files.add(path or self.path)
        return super().document(kind, path)

    def note(self, path: str) -> str:
        self.files.add(path)
        return super().note(path)

    def database(self, path: str | None = None) -> sqlite3.Connection:
        self.files.add(path or self.path)
        db = super().database(path)
        db.set_authorizer(self._note_table)
        return db

    def _note_table(self, action: int, table: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and table:
            self.tables.add(table)
        return sqlite3.SQLITE_OK


class Sample:
    def __init__(
        self, agent: str, words: Words, roots: list[Root], threads: Collection[str]
    ) -> None:
        """With `threads`, a database gives only the rows that name one of those."""
        self._agent, self._disguise = agent, Disguise(agent, words)
        self._roots = [root.path for root in roots if root.agent == agent]
        self._wanted = re.compile("|".join(map(re.escape, threads)), re.I)

    def write(self, transcript: str, folder: Path, alone: bool = False) -> list[Path]:
        """Copy the transcript into the folder, and unless `alone` the files that go with it."""
        with ExitStack() as resources:
            watched, state = _Watched(transcript, resources), b""
            with suppress(Exception):  # What a parser fails on is worth a sample most of all.
                while (state := parsers.parse(self._agent)(watched, state, Log())) and watched.more:
                    pass
        root, place = self._place(transcript)
        others = {*watched.files, *self._disguise.kept.beside(transcript)} - {transcript}
        written = []
        for path in [transcript, *([] if alone else sorted(filter(os.path.isfile, others)))]:
            parts = os.path.relpath(path, root).removesuffix(".zst").split("/")
            name = os.path.normpath(os.path.join(place, *map(self._name, parts)))
            target = folder / os.path.relpath(name, _HOME)
            if name.startswith(f"{_HOME}/") and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                with ExitStack() as resources:
                    self._copy(Transcript(path, 0, resources), target, watched.tables)
                os.utime(target, (modified := max(os.path.getmtime(path), _OLDEST), modified))
                written.append(target)
        return written

    def _place(self, path: str) -> tuple[str, str]:
        """Return the root that the transcript lies in, and the usual place of such a root."""
        usual = parsers.places(self._agent).roots(Caller(_HOME, _HOME, {}))
        for place in usual:  # It may be in another home than the caller's.
            start, found, _ = f"{path}/".rpartition(f"{place.removeprefix(_HOME)}/")
            if found:
                return start + found[:-1], place
        root = next((each for each in self._roots if path.startswith(f"{each}/")), "")
        suffix = os.path.splitext(path)[1]
        if not root and (same := [each for each in usual if suffix and each.endswith(suffix)]):
            return os.path.dirname(path), os.path.dirname(same[0])  # A database by another name.
        named = (each for each in usual if os.path.basename(each) == os.path.basename(root))
        return root or os.path.dirname(path), next(named, usual[0])

    def _name(self, name: str) -> str:
        """Return what stands in for the name of a file or a folder."""
        if name in (".", ".."):
            return name
        stand_ins, (stem, *rest) = self._disguise.stand_ins, name.split(".")
        first = stem if stem in self._disguise.kept.names.split() else stand_ins.id(stem)
        return ".".join([first, *(s if s in _SUFFIXES else stand_ins.path(s) for s in rest)])

    def _copy(self, source: Transcript, target: Path, tables: set[str]) -> None:
        with open(source.path, "rb") as file:
            is_database = file.read(len(SQLITE)) == SQLITE
        if is_database:
            with closing(sqlite3.connect(target)) as copy, copy:
                self._tables(source.database(), copy, tables)
        elif source.path.endswith(".json") and (whole := source.document(object)) is not None:
            target.write_text(_encoded(self._disguise.value(whole)) + "\n")
        elif source.path.endswith((".jsonl", ".record", ".zst", ".json")) or _is_json(source):
            with target.open("w") as out:
                out.writelines(f"{self._line(line)}\n" for line in source.lines())
        else:
            target.write_text("\n".join(self._settings(source.note(source.path))) + "\n")

    def _line(self, line: bytes) -> str:
        records = decoding.lines(line, dict, skipped := Counter[str]())
        if not skipped[decoding.BAD_LINE]:
            return "".join(_encoded(self._disguise.value(record)) for record in records)
        for start in decoding.record_starts(line):  # One may follow the half that a crash left.
            if (record := decoding.one(line[start:], dict, Counter())) and "timestamp" in record:
                return "{".ljust(start, "x") + _encoded(self._disguise.value(record))
        return "x" * len(line.strip())

    def _settings(self, text: str) -> Iterator[str]:
        """Yield the lines of a small file that has one path, or a name and a value on each."""
        for line in text.split("\n"):
            if found := re.fullmatch(r"(\w+): (.+)", line):
                name, value = found.groups()
                yield f"{self._disguise.key(name)}: {self._disguise.value(value, (name,))}"
            else:
                yield self._disguise.value(line)

    def _tables(self, db: sqlite3.Connection, copy: sqlite3.Connection, read: set[str]) -> None:
        """Copy every table's columns, and the rows of those that hold history."""
        db.execute("BEGIN")
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage ORDER BY name"
        for (table,) in db.execute(query).fetchall():
            if table.startswith("sqlite_"):
                continue
            rows = db.execute(f"SELECT * FROM {_quoted(table)} ORDER BY 1")
            columns = [each[0] for each in rows.description]
            name, *names = (_quoted(self._disguise.key(each)) for each in (table, *columns))
            copy.execute(f"CREATE TABLE {name} ({', '.join(names)})")
            for number, column in enumerate(columns):
                if column.endswith(("id", "key")):
                    index = _quoted(f"{self._disguise.key(table)} {number}")
                    copy.execute(f"CREATE INDEX {index} ON {name} ({names[number]})")
            if table in read or _OF_HISTORY.search(table):
                copy.executemany(
                    f"INSERT INTO {name} VALUES ({', '.join('?' * len(names))})",
                    (
                        [
                            self._cell(cell, column)
                            for cell, column in zip(row, columns, strict=True)
                        ]
                        for row in rows
                        if any(self._wanted.search(str(cell)[:200]) for cell in row)
                    ),
                )

    def _cell(self, cell: Any, column: str) -> Any:
        if isinstance(cell, bytes):
            cell = cell.decode(errors="replace")
        is_json = isinstance(cell, str) and cell.startswith(("{", "["))
        if is_json and (value := decoding.one(cell, object, Counter())) is not None:
            return _encoded(self._disguise.value(value, (column,)))
        return self._disguise.value(cell, (column,))


def _is_json(source: Transcript) -> bool:
    return source.note(source.path).startswith("{")


def _encoded(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'

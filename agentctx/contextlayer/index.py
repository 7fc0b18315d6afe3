"""The index: what each blob defines and which terms it has. It is a cache, shared by worktrees.

Blobs are added in segments, each with its own row for each term, so adding one file rewrites
nothing. Queries name the blobs that they mean, so the others in here never affect a result.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from agentctx.contextlayer.analysis import Analysis, Detail, Facts
from agentctx.core import locks
from agentctx.core.folders import make_private

SLACK = 500  # Segments that may be added before those that are no longer used are dropped.

_SCHEMA = """
CREATE TABLE document (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, segment INTEGER NOT NULL,
    length INTEGER NOT NULL, size INTEGER NOT NULL, flaw TEXT NOT NULL
);
CREATE TABLE outline (id INTEGER PRIMARY KEY, symbols TEXT NOT NULL, facts BLOB NOT NULL);
CREATE TABLE detail (id INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE posting (
    term TEXT NOT NULL, segment INTEGER NOT NULL, pairs TEXT NOT NULL, PRIMARY KEY (term, segment)
) WITHOUT ROWID;
CREATE TABLE state (identity INTEGER NOT NULL, added INTEGER NOT NULL);
INSERT INTO state VALUES (random(), 0);
PRAGMA user_version = 1;
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_encode = msgspec.msgpack.encode
_facts = msgspec.msgpack.Decoder(Facts).decode
_numbers = msgspec.json.Decoder(list[int]).decode
_detail = msgspec.msgpack.Decoder(Detail).decode


class Document(NamedTuple):
    id: int
    length: int
    size: int
    flaw: str


class Index:
    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self.path, self._db = path, db

    def identity(self) -> int:
        """Return a number that changes on any removal, after which known ids are invalid."""
        return int(self._db.execute("SELECT identity FROM state").fetchone()[0])

    def documents(self, keys: Iterable[str]) -> dict[str, Document]:
        rows = self._among("SELECT key, id, length, size, flaw FROM document WHERE key", keys)
        return {row[0]: Document._make(row[1:]) for row in rows}

    def symbols(self, ids: Iterable[int]) -> dict[int, str]:
        return dict(self._among("SELECT id, symbols FROM outline WHERE id", ids))

    def facts(self, ids: Iterable[int]) -> dict[int, Facts]:
        rows = self._among("SELECT id, facts FROM outline WHERE id", ids)
        return {id: _facts(packed) for id, packed in rows}

    def details(self, ids: Iterable[int]) -> dict[int, Detail]:
        rows = self._among("SELECT id, packed FROM detail WHERE id", ids)
        return {id: _detail(packed) for id, packed in rows}

    def postings(self, terms: Iterable[str]) -> dict[str, list[int]]:
        """Return for each term a document's id, the term's count in it, the next id, etc."""
        found: defaultdict[str, list[int]] = defaultdict(list)
        for term, pairs in self._among("SELECT term, pairs FROM posting WHERE term", terms):
            found[term] += _numbers(pairs)
        return found

    def next_id(self) -> int:
        return int(self._db.execute("SELECT total(seq) + 1 FROM sqlite_sequence").fetchone()[0])

    def add(self, analysed: Iterable[tuple[int, str, Analysis]]) -> None:
        """Add one segment, from each document's id, key and analysis."""
        postings: defaultdict[str, list[int]] = defaultdict(list)
        documents, outlines, details, segment = [], [], [], 0
        for id, key, each in analysed:
            segment = segment or id
            for term, count in each.terms.items():
                postings[term].extend((id, count))
            documents.append((id, key, segment, each.length, each.size, each.flaw))
            outlines.append((id, each.symbols, _encode(each.facts or Facts())))
            details.append((id, _encode(each.detail or Detail())))
        # SQLite takes one document apart three times as fast as Python hands it the rows.
        by_term = msgspec.json.encode(postings, order="sorted").decode()
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            self._db.executemany("INSERT INTO document VALUES (?, ?, ?, ?, ?, ?)", documents)
            self._db.executemany("INSERT INTO outline VALUES (?, ?, ?)", outlines)
            self._db.executemany("INSERT INTO detail VALUES (?, ?)", details)
            self._db.execute(
                "INSERT INTO posting SELECT key, ?, value FROM json_each(?)", [segment, by_term]
            )
            self._db.execute("UPDATE state SET added = added + 1")

    def tidy(self, keys: Iterable[str]) -> None:
        """Drop the segments that have none of these keys, once enough have been added."""
        if self._db.execute("SELECT added FROM state").fetchone()[0] < SLACK:
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            used = [row[0] for row in self._among("SELECT segment FROM document WHERE key", keys)]
            for table in ("document", "posting"):
                self._among(f"DELETE FROM {table} WHERE segment NOT", set(used))
            for table in ("outline", "detail"):
                self._db.execute(f"DELETE FROM {table} WHERE id NOT IN (SELECT id FROM document)")
            self._db.execute("UPDATE state SET identity = random(), added = 0")

    def _among(self, query: str, values: Iterable[object]) -> sqlite3.Cursor:
        return self._db.execute(f"{query} {_AMONG}", [json.dumps(list(values))])


@contextmanager
def opened(path: Path) -> Iterator[Index]:
    make_private(path.parent)
    with closing(sqlite3.connect(path, timeout=120, isolation_level=None)) as db:
        if not _is_ready(db):
            with locks.holding(path.parent):
                if not _is_ready(db):
                    db.execute("PRAGMA journal_mode = WAL")
                    db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA journal_size_limit = 4000000")
        yield Index(path, db)


def _is_ready(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0])

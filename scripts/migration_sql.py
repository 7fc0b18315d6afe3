"""Generates `ADDITIONS` in store/migrations.py: what the tables have beyond the released steps."""

import re
import sqlite3
import textwrap
from contextlib import closing
from pathlib import Path

from sqlalchemy import MetaData, literal
from sqlalchemy.dialects import sqlite
from sqlalchemy.schema import CreateColumn, CreateIndex, CreateTable, DefaultClause

from agentctx.store import migrations, tables


def schema():
    """Return a copy of the tables in which each field's default is also its column's."""
    copy = MetaData()
    for table in tables.SQLModel.metadata.tables.values():
        for column in table.to_metadata(copy).columns:
            if column.default is not None:
                column.server_default = DefaultClause(literal(column.default.arg))
    return copy


def statements(wanted, steps):
    """Yield the SQL that adds what a store lacks of the `wanted` tables after these steps."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(";".join(steps))
        names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        for table in wanted.tables.values():
            if columns := {row[1] for row in db.execute(f"PRAGMA table_info({table.name})")}:
                added = (each for each in table.columns if each.name not in columns)
                yield from map(_column_added, added)
            else:
                yield _sql(CreateTable(table))
            for index in sorted(table.indexes, key=lambda index: index.name):
                if index.name not in names:
                    yield _sql(CreateIndex(index))


def additions():
    """Return the text of `ADDITIONS`."""
    indents = {"initial_indent": " " * 4, "subsequent_indent": " " * 8}
    found = statements(schema(), migrations.RELEASED)
    # A rescue looks for these two words in a table's SQL, so no line may end between them.
    joined = (each.replace("WITHOUT ROWID", "WITHOUT\0ROWID") for each in found)
    text = "".join(textwrap.fill(f"{each};", 100, **indents) + "\n" for each in joined)
    return "\n" + text.replace("\0", " ")


def _column_added(column):
    if not column.nullable and column.server_default is None:
        raise SystemExit(f"{column} needs a default for the rows that are stored already.")
    return f"ALTER TABLE {column.table.name} ADD COLUMN {_sql(CreateColumn(column))}"


def _sql(element):
    words = " ".join(str(element.compile(dialect=sqlite.dialect())).split())
    return words.replace("( ", "(").replace(" )", ")")


if __name__ == "__main__":
    file, text = Path(migrations.__file__), f'ADDITIONS = """{additions()}"""'
    file.write_text(re.sub(r'(?s)ADDITIONS = """.*?"""', lambda _: text, file.read_text(), count=1))

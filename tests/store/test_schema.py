"""store/tables.py is the schema's one definition."""

import hashlib
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import Column, Index, Integer, Table, create_engine

from agentctx.store import database, migrations
from scripts import migration_sql


def shape(db):
    """Return each table's columns, storage and indexes, however its SQL was spelt."""
    found = {}
    for name, sql in db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"):
        indexes = db.execute(
            'SELECT list.name, "unique", (SELECT group_concat(name) FROM pragma_index_info('
            "list.name)), iif(partial, substr(sql, instr(sql, 'WHERE')), '')"
            " FROM pragma_index_list(?) AS list LEFT JOIN sqlite_master USING (name) ORDER BY 1",
            (name,),
        )
        columns = db.execute(f"PRAGMA table_info({name})").fetchall()
        found[name] = columns, "WITHOUT ROWID" in sql, indexes.fetchall()
    return found


def shape_of_tables(schema):
    with closing(sqlite3.connect(":memory:")) as db:
        engine = create_engine("sqlite://", creator=lambda: db)
        schema.create_all(engine)
        found = shape(db)
        engine.dispose()
    return found


def test_a_migrated_store_equals_the_tables(home):
    with database.opened(home.store) as db:
        assert shape(db) == shape_of_tables(migration_sql.schema())


def test_the_unreleased_step_is_generated_from_the_tables():
    assert migration_sql.additions() == migrations.ADDITIONS, "Run scripts/migration"


def test_the_released_steps_never_change():
    digest = hashlib.sha256("".join(migrations.RELEASED[:5]).encode()).hexdigest()
    assert digest[:16] == "a722dd2353141857"


def test_a_new_table_column_and_index_get_their_sql():
    schema = migration_sql.schema()
    Table("later", schema, Column("id", Integer, primary_key=True))
    schema.tables["thread"].append_column(column := Column("depth", Integer))
    Index("thread_depth", column)
    with closing(sqlite3.connect(":memory:")) as db:
        added = migration_sql.statements(schema, migrations.STEPS)
        db.executescript(";".join([*migrations.STEPS, *added]))
        assert shape(db) == shape_of_tables(schema)


def test_a_column_that_stored_rows_could_not_have_is_refused():
    schema = migration_sql.schema()
    schema.tables["thread"].append_column(Column("depth", Integer, nullable=False))
    with pytest.raises(SystemExit, match="depth needs a default"):
        list(migration_sql.statements(schema, migrations.STEPS))

"""The SQLite record: schema, migrations, writes and queries."""

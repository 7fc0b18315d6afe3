"""A store that an earlier release wrote, and what that release reported from it."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

FIXTURES = Path(__file__).with_name("fixtures")
REPORTED = json.loads((FIXTURES / "format-3.json").read_text())


def restore(home):
    home.store.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home.store)) as db:
        db.executescript((FIXTURES / "format-3.sql").read_text())

"""The git remote that each project last had."""

from agentctx.store.database import Store


def kept(db: Store, project: str) -> str:
    row = db.execute("SELECT name FROM remote WHERE project = ?", (project,)).fetchone()
    return row[0] if row else ""


def keep(db: Store, project: str, name: str) -> None:
    if name and name != kept(db, project):
        db.execute("INSERT OR REPLACE INTO remote VALUES (?, ?)", (project, name))

"""Questions about usage and sessions."""

from datetime import timedelta, tzinfo
from typing import NamedTuple

from agentctx.core import clock
from agentctx.core.errors import UsageError
from agentctx.core.projects import Place
from agentctx.core.totals import Totals
from agentctx.store import titles
from agentctx.store.database import Store

_SUMS = ", ".join(f"sum({column})" for column in Totals._fields)
IN_SCOPE = """
    (:project IS NULL OR main.project = :project) AND (:agent IS NULL OR main.agent = :agent)
    AND (:checkout IS NULL OR main.checkout = :checkout)
    AND (:session IS NULL OR main.id = :session)
"""
COLUMNS = {
    "bucket": "bucket",
    "model": "model",
    "branch": "branch",
    "agent": "main.agent",
    "project": "main.project",
    "session": "main.native",
}


class Scope(NamedTuple):
    """Which history is meant. The times are on bucket boundaries; `until` is excluded."""

    since: int = 0
    until: int = clock.FOREVER
    project: str | None = None
    agent: str | None = None
    checkout: str | None = None
    session: int | None = None


class Session(NamedTuple):
    id: int
    agent: str
    native: str
    project: str
    checkout: str
    first_at: int
    last_at: int
    revision: int
    metered: bool
    title: str = ""

    def described(self) -> str:
        """Return the whole id, with the title if there is one."""
        return f"{self.native} ({self.title})" if self.title else self.native


def usage(db: Store, scope: Scope, by: str) -> list[tuple[int | str, Totals]]:
    source = "rollup"
    if COLUMNS[by].startswith("main.") or any(scope[2:]):
        source += (
            " JOIN thread ON thread.id = rollup.thread"
            f" JOIN thread AS main ON main.id = thread.session AND {IN_SCOPE}"
        )
    rows = db.execute(
        f"SELECT {COLUMNS[by]}, {_SUMS} FROM {source}"
        " WHERE bucket >= :since AND bucket < :until GROUP BY 1",
        scope._asdict(),
    )
    return [(row[0], Totals._make(row[1:])) for row in rows]


def daily_usage(db: Store, scope: Scope, zone: tzinfo) -> list[tuple[int | str, Totals]]:
    """Return `usage` by bucket. Where that is quicker, a day is summed under its first."""
    if any(scope[2:]) or db.execute("SELECT 1 FROM temp.sqlite_master").fetchone():
        return usage(db, scope, "bucket")
    within = "FROM rollup WHERE bucket >= ? AND bucket < ?"
    days: list[tuple[int | str, Totals]] = []
    end = scope.since
    while True:
        (first,) = db.execute(f"SELECT min(bucket) {within}", (end, scope.until)).fetchone()
        if first is None:
            return days
        following = clock.local(first, zone).date() + timedelta(days=1)
        end = max(clock.midnight(following, zone), first + clock.BUCKET)
        sums = db.execute(f"SELECT {_SUMS} {within}", (first, min(end, scope.until))).fetchone()
        days.append((first, Totals._make(sums)))


def has_usage(db: Store, scope: Scope) -> bool:
    """Return whether the scope, which names an agent, has a request."""
    found = db.execute(
        "SELECT 1 FROM thread CROSS JOIN thread AS main ON main.id = thread.session"
        " CROSS JOIN rollup ON rollup.thread = thread.id WHERE thread.agent = :agent"
        f" AND {IN_SCOPE} AND bucket >= :since AND bucket < :until LIMIT 1",
        scope._asdict(),
    )
    return found.fetchone() is not None


def stored_requests(db: Store) -> int:
    return int(db.execute("SELECT total(requests) FROM rollup").fetchone()[0])


def requests_of(db: Store, found: list[Session]) -> int:
    query = """
        SELECT total(requests) FROM json_each(?) AS wanted
        CROSS JOIN thread ON session = wanted.value CROSS JOIN rollup ON rollup.thread = thread.id
    """
    return int(db.execute(query, [str([session.id for session in found])]).fetchone()[0])


def sessions(db: Store, scope: Scope, condition: str = "1") -> list[Session]:
    """Return the sessions with activity in the scope, oldest first."""
    rows = db.execute(
        f"SELECT {', '.join(Session._fields[:-1])}, {titles.OF_MAIN} FROM thread AS main"
        " WHERE id = session AND last_at >= :since AND first_at < :until"
        f" AND {IN_SCOPE} AND {condition} ORDER BY first_at, native",
        scope._asdict(),
    )
    return list(map(Session._make, rows))


def session_at(db: Store, id: int) -> Session | None:
    return next(iter(sessions(db, Scope(), f"id = {id:d}")), None)


def unmeasured_sessions(db: Store, scope: Scope) -> list[Session]:
    """Return the sessions whose agent recorded no usage."""
    return sessions(
        db,
        scope,
        "id IN (SELECT id FROM thread WHERE NOT metered)"
        " AND NOT EXISTS (SELECT 1 FROM thread JOIN sighting ON thread = thread.id"
        " WHERE thread.session = main.id) AND opened_at < " + str(clock.FOREVER),
    )


def is_empty(db: Store) -> bool:
    return not db.execute("SELECT 1 FROM thread WHERE last_at IS NOT NULL").fetchone()


def named(among: list[Session], prefix: str) -> list[Session]:
    """Return the session whose whole id is `prefix`, or else all whose ids begin with it.

    An agent that imports another's sessions keeps their ids. `AGENT:ID` tells them apart.
    """
    wanted = prefix.strip().lower()
    agent, _, rest = wanted.partition(":")
    if rest and (own := [s for s in among if s.agent == agent]):
        among, wanted = own, rest
    found = [s for s in among if wanted and s.native.lower().startswith(wanted)]
    return [s for s in found if s.native.lower() == wanted] or found


def find_session(db: Store, prefix: str) -> Session:
    found = named(sessions(db, Scope()), prefix)
    if not found:
        raise UsageError(
            f"No session's id begins with {prefix!r}. `agentctx usage --by session` lists them."
        )
    if len(found) == 1:
        return found[0]
    if len({session.native for session in found}) == 1:
        names = " or ".join(f"{session.agent}:{session.native}" for session in found)
        raise UsageError(f"{len(found)} agents have a session with this id. Give {names}.")
    names = ", ".join(session.described() for session in found[:5])
    raise UsageError(f"{len(found)} sessions begin with {prefix!r} ({names}). Give more of it.")


def subagents(db: Store, prefix: str) -> list[tuple[int, str]]:
    """Return our id and the agent's for each subagent whose own id begins with `prefix`."""
    query = "SELECT id, native FROM thread WHERE id != session AND instr(lower(native), ?) = 1"
    return db.execute(query, (prefix.strip().lower(),)).fetchall()


def projects(db: Store) -> set[str]:
    return {project for (project,) in db.execute("SELECT DISTINCT project FROM thread")}


def session_of(db: Store, native: str, agent: str | None = None) -> int | None:
    query = "SELECT session FROM thread WHERE native = ? AND agent = coalesce(?, agent)"
    row = db.execute(query, (native, agent)).fetchone()
    return row[0] if row else None


def opened_at(db: Store, agent: str, native: str) -> int | None:
    """Return when the agent began the thread, which may be well before its first prompt."""
    query = "SELECT opened_at FROM thread WHERE agent = ? AND native = ? AND opened_at < ?"
    row = db.execute(query, (agent, native, clock.FOREVER)).fetchone()
    return row[0] if row else None


def thread_id(db: Store, agent: str, native: str) -> int:
    query = "SELECT id FROM thread WHERE agent = ? AND native = ?"
    return int(db.execute(query, (agent, native)).fetchone()[0])


def place_at(db: Store, path: str) -> Place | None:
    row = db.execute(
        "SELECT iif(project = ?1, ?1, checkout), project FROM thread"
        " WHERE ?1 IN (project, origin, checkout, cwd) ORDER BY project != ?1",
        (path,),
    ).fetchone()
    return Place(*row) if row else None


def checkouts(db: Store) -> list[str]:
    """Return every checkout that a session ran in."""
    query = "SELECT DISTINCT checkout FROM thread WHERE checkout != ''"
    return [checkout for (checkout,) in db.execute(query)]


def threads_named(db: Store, prefix: str) -> dict[int, str]:
    """Return the threads of the one session that has this id or subagent, or none."""
    is_session = named(sessions(db, Scope()), prefix)
    session = find_session(db, prefix).id if is_session else session_of(db, prefix)
    return dict(db.execute("SELECT id, native FROM thread WHERE session = ?", (session,)))

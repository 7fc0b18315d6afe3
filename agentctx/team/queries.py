"""Questions about the team's usage. The server does the adding up."""

import json
from collections import Counter
from typing import Any, NamedTuple

from agentctx.audit.stats import SessionStats
from agentctx.core.totals import Totals
from agentctx.store.queries import Scope
from agentctx.team import session_numbers
from agentctx.team.renames import Renames
from agentctx.team.server import Server

_SUMS = ", ".join(f"sum({name}) AS {name}" for name in Totals._fields)
_PERIOD = "bucket >= %(since)s AND bucket < %(until)s"
_PROJECT = "coalesce(%(renamed)s::jsonb ->> (session.machine || ' ' || project), project)"
_IN_SCOPE = f"""
    (%(project)s::text IS NULL OR {_PROJECT} = %(project)s)
    AND (%(agent)s::text IS NULL OR agent = %(agent)s)
"""
_UNMEASURED = "unmeasured AND last_at >= %(since)s AND first_at < %(until)s"
# Each grouping that is not a column of the rollups: its table, and its column there.
_NAMES = {
    "agent": ("session", "agent"),
    "project": ("session", _PROJECT),
    "session": ("session", "native"),
    "user": ("machine", '"user"'),
    "host": ("machine", "host"),
}
_SCALED = """
    SELECT '{0}', key, floor(sum(CASE WHEN spent_{0} = {0} THEN value::numeric
        ELSE value::numeric * spent_{0} / {0} END))
    FROM chosen, jsonb_each({1}) WHERE {0} > 0 GROUP BY key
"""
_FIGURES = f"""
    WITH chosen AS MATERIALIZED (
        SELECT figures.*, coalesce(spent.tokens, 0) AS spent_tokens,
            coalesce(spent.cost, 0) AS spent_cost
        FROM session JOIN figures ON figures.holding = session.figures LEFT JOIN (
            SELECT session AS id, sum(input + cache_read + cache_write + output) AS tokens,
                sum(cost) AS cost
            FROM rollup WHERE {_PERIOD} GROUP BY 1
        ) AS spent USING (id)
        WHERE {_IN_SCOPE} AND (spent.tokens IS NOT NULL OR {_UNMEASURED})
    )
    SELECT 'counts', key, sum(value::numeric) FROM chosen, jsonb_each(counts) GROUP BY key
    UNION ALL {_SCALED.format("tokens", "token_parts")}
    UNION ALL {_SCALED.format("cost", "cost_parts")}
    UNION ALL SELECT 'partial', '', count(*) FROM chosen WHERE spent_tokens != tokens
"""
_BREAKS = f"""
    SELECT incident FROM session JOIN figures ON figures.holding = session.figures,
        jsonb_array_elements(breaks) AS incident
    WHERE {_IN_SCOPE}
    AND (incident -> 0)::bigint >= %(since)s AND (incident -> 0)::bigint < %(until)s
    AND EXISTS (SELECT 1 FROM rollup WHERE session = session.id AND {_PERIOD})
"""


class Member(NamedTuple):
    id: int
    user: str
    host: str
    pushed_at: int | None


def usage(server: Server, scope: Scope, by: str) -> list[tuple[int | str, Totals]]:
    within = _PERIOD
    if scope.project is not None or scope.agent is not None:
        within += f" AND session IN (SELECT id FROM session WHERE {_IN_SCOPE})"
    table, name = _NAMES.get(by, (by, ""))
    query = f"SELECT {table} AS id, {_SUMS} FROM rollup WHERE {within} GROUP BY 1"
    if name:  # Names are looked up after the adding, when few rows are left.
        query = (
            f"SELECT coalesce({name}, ''), {_SUMS} FROM ({query}) AS sums"
            f" LEFT JOIN {table} USING (id) GROUP BY 1"
        )
    return [
        (row[0], Totals(*map(int, row[1:]))) for row in server.rows(query, _terms(server, scope))
    ]


def unmeasured(server: Server, scope: Scope, by: str) -> Counter[str]:
    """Count the sessions without recorded usage, by name if the grouping has names for them."""
    name = _NAMES[by][1] if by in _NAMES else "''::text"
    rows = server.rows(
        f"SELECT {name}, count(*) FROM session JOIN machine ON machine.id = session.machine"
        f" WHERE {_UNMEASURED} AND {_IN_SCOPE} GROUP BY 1",
        _terms(server, scope),
    )
    return Counter(dict(rows))


def sessions(server: Server, scope: Scope) -> int:
    query = "SELECT count(*) FROM session WHERE last_at >= %(since)s AND first_at < %(until)s"
    return int(
        server.value(f"{query} AND {_IN_SCOPE} AND figures IS NOT NULL", _terms(server, scope))
    )


def audit(server: Server, scope: Scope, totals: Totals) -> tuple[SessionStats, int]:
    """Return the figures, and how many sessions count only in part and so were scaled."""
    sums: dict[str, dict[str, Any]] = {"counts": {}, "tokens": {}, "cost": {}, "partial": {}}
    for kind, name, amount in server.rows(_FIGURES, _terms(server, scope)):
        sums[kind][name] = float(amount) if kind == "counts" else int(amount)
    breaks = server.column(_BREAKS, _terms(server, scope))
    whole = session_numbers.combined(totals, sums["counts"], sums["tokens"], sums["cost"], breaks)
    return whole, sums["partial"][""]


def _terms(server: Server, scope: Scope) -> dict[str, Any]:
    return scope._asdict() | {"renamed": json.dumps(Renames(server).by_machine())}


def members(server: Server) -> list[Member]:
    return list(map(Member._make, server.rows("SELECT * FROM machine ORDER BY 2, 3, 4")))


def unasking(server: Server) -> list[Member]:
    """Return the machines whose last push came from version 0.1, which sends every project."""
    query = (
        "SELECT machine.* FROM machine LEFT JOIN asking ON machine = id"
        " WHERE machine.pushed_at > coalesce(asking.pushed_at, 0) ORDER BY 2, 3"
    )
    is_known = server.value("SELECT to_regclass('agentctx.asking')")
    return list(map(Member._make, server.rows(query))) if is_known else []

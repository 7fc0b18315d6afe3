"""Works out on the server what counts, by the rules of `store/duplicates.py`, and sums it."""

from agentctx.core.clock import BUCKET
from agentctx.team import descent
from agentctx.team.server import Server

_TOUCHED = "ANY(%(sessions)s::bigint[])"
_FAMILIES = "ANY(%(families)s::bigint[])"
_TOKENS = "input::bigint + cache_read + cache_write + output"

# What a user forgot on one machine, with that user's copies of it from any.
_FORGOTTEN = f"""
    WITH forgotten AS MATERIALIZED (
        SELECT copy.id, copy.machine, copy.session, copy.first_at, copy.last_at,
            (period -> 0)::bigint AS since, (period -> 1)::bigint AS until
        FROM holding CROSS JOIN jsonb_array_elements(holding.forgotten) AS period
        JOIN holding AS copy USING (session)
        JOIN machine AS theirs ON theirs.id = holding.machine
        JOIN machine AS ours ON ours.id = copy.machine AND ours."user" = theirs."user"
        WHERE session = {_TOUCHED}
    ), emptied AS (
        UPDATE holding SET native = '', project = '', remote = false, unmeasured = false,
            opened_at = NULL, latest = NULL, first_at = NULL, last_at = NULL
        WHERE (machine, session) IN (
            SELECT machine, session FROM forgotten WHERE first_at >= since AND last_at < until)
        RETURNING id
    ), unexplained AS (DELETE FROM figures WHERE holding IN (SELECT id FROM emptied)),
    unrelated AS (DELETE FROM descent WHERE holding IN (SELECT id FROM emptied))
    DELETE FROM sighting USING forgotten WHERE holding = id AND at >= since AND at < until
    RETURNING key
"""
# The original is in the thread that opened first, and on the machine that sent it first. Its
# counts are those of the fullest copy, since another may have been taken in mid-stream. Among
# one user and host's copies the latest has the price, as the others may be a deleted store's.
# Between relatives with equal counters, `descent.py` has decided.
_RESOLVE = f"""
    WITH lineal AS MATERIALIZED (
        SELECT * FROM unnest(%(thread)s::bigint[], %(key)s::bigint[], %(made)s::boolean[])
        AS lineal (thread, key, made)
    ), doubted AS MATERIALIZED (
        SELECT unnest(%(keys)s::bigint[]) AS key UNION SELECT key FROM lineal
        UNION SELECT key FROM holding JOIN sighting ON sighting.holding = holding.id
        WHERE family = {_FAMILIES} AND counts_from IS NULL
        UNION SELECT key FROM holding JOIN sighting AS one ON one.holding = holding.id
        WHERE session = {_TOUCHED} AND (
            SELECT true FROM sighting WHERE key = one.key AND holding != one.holding LIMIT 1)
    ), copy AS MATERIALIZED (
        SELECT sighting.*, thread, session, {_TOKENS} AS tokens,
            CASE WHEN made IS false OR (made AND relative) THEN thread
                WHEN relative THEN family END AS family,
            made IS false AS inherited, min(arrived) OVER (
                PARTITION BY key, CASE WHEN relative THEN family END, "user", host) AS known_since
        FROM doubted JOIN sighting USING (key) JOIN holding ON holding.id = sighting.holding
        JOIN machine ON machine.id = holding.machine LEFT JOIN lineal USING (thread, key)
        WHERE NOT relative OR family = {_FAMILIES}
    ), thread AS MATERIALIZED (
        SELECT thread AS id, min(opened_at) AS opened_at, max(latest) AS latest,
            max(native COLLATE "C") AS native
        FROM holding WHERE thread IN (SELECT thread FROM copy UNION SELECT session FROM copy)
        GROUP BY thread
    ), verdict AS MATERIALIZED (
        SELECT holding, key, session, counts_from AS before, CASE WHEN row_number() OVER (
            PARTITION BY key, family
            ORDER BY copied, main.opened_at, own.opened_at, own.latest, own.native, arrived, holding
        ) = 1 AND NOT inherited THEN first_value(holding) OVER (
            PARTITION BY key, family
            ORDER BY tokens DESC, cost IS NULL, known_since, arrived DESC, holding
        ) END AS after
        FROM copy JOIN thread AS own ON own.id = thread
        LEFT JOIN thread AS main ON main.id = session
    ), changed AS (
        UPDATE sighting SET counts_from = after FROM verdict
        WHERE (sighting.holding, sighting.key) = (verdict.holding, verdict.key)
        AND before IS DISTINCT FROM after
    )
    SELECT DISTINCT session FROM verdict WHERE before IS DISTINCT FROM after OR after != holding
"""
_ROLLUPS = f"""
    INSERT INTO rollup SELECT holding, session, machine, at - at %% {BUCKET}, count(*),
        sum(input), sum(cache_read), sum(cache_write), sum(cache_write_1h), sum(output),
        coalesce(sum(cost), 0), count(*) - count(cost), model, branch
    FROM request WHERE session = {_TOUCHED} GROUP BY 1, 2, 3, 4, model, branch
"""
# Of several machines' figures for a session, those that best match what is counted for it.
_SESSIONS = f"""
    INSERT INTO session SELECT DISTINCT ON (session) session, agent, native, project, machine,
        min(first_at) OVER copies, max(last_at) OVER copies,
        bool_and(unmeasured) FILTER (WHERE last_at IS NOT NULL) OVER copies,
        first_value(figures.holding) OVER (
            copies ORDER BY abs(figures.tokens - coalesce(counted, 0)), last_at DESC, id)
    FROM holding LEFT JOIN figures ON figures.holding = id LEFT JOIN (
        SELECT session, sum({_TOKENS}) AS counted FROM rollup WHERE session = {_TOUCHED} GROUP BY 1
    ) AS spent USING (session)
    WHERE session = {_TOUCHED} AND last_at IS NOT NULL WINDOW copies AS (PARTITION BY session)
    ORDER BY session, thread != session, project = '', NOT remote, opened_at, project, machine
"""


def recompute(server: Server, sessions: set[int], families: set[int], removed: list[int]) -> None:
    """Decide anew which requests count, and sum them. Running it twice changes nothing.

    `families` and the `removed` keys have lost a copy.
    """
    terms = {"sessions": list(sessions)}
    terms["keys"] = removed + server.column(_FORGOTTEN, terms)
    touched = server.column(
        f"SELECT DISTINCT family FROM holding WHERE session = {_TOUCHED}", terms
    )
    terms["families"] = list({*families, *touched})
    verdicts = descent.verdicts(server, terms["families"])
    for column, name in enumerate(descent.Verdict._fields):
        terms[name] = [verdict[column] for verdict in verdicts]
    summarise(server, {*sessions, *server.column(_RESOLVE, terms)})


def summarise(server: Server, sessions: set[int]) -> None:
    terms = {"sessions": list(sessions)}
    server.run(f"DELETE FROM rollup WHERE session = {_TOUCHED}", terms)
    server.run(_ROLLUPS, terms)
    server.run(f"DELETE FROM session WHERE id = {_TOUCHED}", terms)
    server.run(_SESSIONS, terms)

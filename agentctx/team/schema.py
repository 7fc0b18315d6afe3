"""The server's schema. Only ever append a step, and let it only add tables.

Teams upgrade one machine at a time. Machines that lag behind go on without the new tables, and
one that is ahead, but may not create them, makes do with temporary ones.
"""

from agentctx.core.errors import AgentctxError
from agentctx.team.server import Server

STEPS = [
    """
    CREATE TABLE format (version integer NOT NULL);
    INSERT INTO format VALUES (0);

    CREATE TABLE machine (
        id bigint PRIMARY KEY, "user" text NOT NULL, host text NOT NULL, pushed_at bigint
    );

    -- One machine's copy of one thread. A session's own facts are on its main thread.
    CREATE TABLE holding (
        id bigint PRIMARY KEY, machine bigint NOT NULL, stamp bigint NOT NULL,
        thread bigint NOT NULL, session bigint NOT NULL, family bigint NOT NULL,
        agent text NOT NULL, native text NOT NULL, opened_at bigint, latest bigint,
        project text NOT NULL, remote boolean NOT NULL, first_at bigint, last_at bigint,
        unmeasured boolean NOT NULL, forgotten jsonb NOT NULL
    );
    CREATE INDEX ON holding (machine);
    CREATE INDEX ON holding (thread);
    CREATE INDEX ON holding (session);
    CREATE INDEX ON holding (family);

    -- One machine's copy of one request. Of those with equal key (and family, if the key is
    -- relative) one is counted: it names the holding whose counts are the fullest.
    CREATE TABLE sighting (
        holding bigint NOT NULL, key bigint NOT NULL, at bigint NOT NULL, cost bigint,
        arrived bigint NOT NULL, counts_from bigint,
        input integer NOT NULL, cache_read integer NOT NULL, cache_write integer NOT NULL,
        cache_write_1h integer NOT NULL, output integer NOT NULL,
        relative boolean NOT NULL, copied boolean NOT NULL,
        model text NOT NULL, branch text NOT NULL,
        PRIMARY KEY (holding, key)
    );
    CREATE INDEX ON sighting (key);

    CREATE TABLE figures (
        holding bigint PRIMARY KEY, tokens bigint NOT NULL, cost bigint NOT NULL,
        counts jsonb NOT NULL, token_parts jsonb NOT NULL, cost_parts jsonb NOT NULL,
        breaks jsonb NOT NULL
    );

    -- A subagent or fork, and the furthest ancestor that any machine knows of.
    CREATE TABLE link (member bigint PRIMARY KEY, root bigint NOT NULL);
    CREATE INDEX ON link (root);

    -- The rest is derived.
    CREATE TABLE session (
        id bigint PRIMARY KEY, agent text NOT NULL, native text NOT NULL, project text NOT NULL,
        machine bigint NOT NULL, first_at bigint, last_at bigint, unmeasured boolean NOT NULL,
        figures bigint
    );

    CREATE TABLE rollup (
        holding bigint NOT NULL, session bigint NOT NULL, machine bigint NOT NULL,
        bucket bigint NOT NULL, requests bigint NOT NULL, input bigint NOT NULL,
        cache_read bigint NOT NULL, cache_write bigint NOT NULL, cache_write_1h bigint NOT NULL,
        output bigint NOT NULL, cost bigint NOT NULL, unpriced_requests bigint NOT NULL,
        model text NOT NULL, branch text NOT NULL
    );
    CREATE INDEX ON rollup (session);
    CREATE INDEX ON rollup (bucket);

    -- Every request, once.
    CREATE VIEW request AS
    SELECT one.holding, holding.session, holding.machine, one.key, one.at, one.model, one.branch,
        coalesce(fuller.input, one.input) AS input,
        coalesce(fuller.cache_read, one.cache_read) AS cache_read,
        coalesce(fuller.cache_write, one.cache_write) AS cache_write,
        coalesce(fuller.cache_write_1h, one.cache_write_1h) AS cache_write_1h,
        coalesce(fuller.output, one.output) AS output,
        CASE WHEN fuller.key IS NULL THEN one.cost ELSE fuller.cost END AS cost
    FROM sighting AS one JOIN holding ON holding.id = one.holding
    LEFT JOIN sighting AS fuller
        ON one.counts_from != one.holding AND fuller.holding = one.counts_from
        AND fuller.key = one.key
    WHERE one.counts_from IS NOT NULL
    """,
    """
    -- A project with a remote as one machine knows it, and the names that it had there before.
    CREATE TABLE project (
        machine bigint NOT NULL, name text NOT NULL, founded_at bigint NOT NULL,
        former text[] NOT NULL, PRIMARY KEY (machine, name)
    );

    -- Of a thread whose requests may be known by their running totals. See descent.py.
    CREATE TABLE descent (
        holding bigint PRIMARY KEY, ancestors bigint[] NOT NULL, forked_from bigint,
        own bigint[] NOT NULL, keys bigint[] NOT NULL, counters bigint[] NOT NULL
    );

    -- A machine whose user has left. It pushes again only when told to.
    CREATE TABLE departure (machine bigint PRIMARY KEY);

    -- A machine's last push that asked for consent. One that is later came from version 0.1.
    CREATE TABLE asking (machine bigint PRIMARY KEY, pushed_at bigint);
    INSERT INTO asking SELECT id, pushed_at FROM machine
    """,
]
# What `format.version` holds: a program that knows fewer steps than this refuses the server.
NEEDED = 1

# Version 0.1 knows nothing of `departure`, and begins each push by entering its machine.
_DOOR = """
    CREATE OR REPLACE FUNCTION refuse_departed() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF NEW.id IN (SELECT machine FROM agentctx.departure) THEN
            RAISE 'this machine''s user has left the team. To join again, upgrade agentctx';
        END IF;
        RETURN NEW;
    END $$;
    CREATE TRIGGER refuse_departed BEFORE INSERT ON machine
    FOR EACH ROW EXECUTE FUNCTION refuse_departed()
"""
_MAY_MIGRATE = """
    SELECT has_schema_privilege(relnamespace, 'CREATE') AND pg_has_role(relowner, 'USAGE')
    FROM pg_class WHERE oid = 'agentctx.format'::regclass
"""
# Each role gets the rights that it has on the requests.
_GRANTS = """
    SELECT format('GRANT %s ON %s TO %s', privilege_type, new.oid::regclass,
        CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM pg_class AS old, aclexplode(coalesce(old.relacl, acldefault('r', old.relowner))),
        pg_class AS new
    WHERE old.oid = 'agentctx.sighting'::regclass AND new.relnamespace = old.relnamespace
    AND new.relkind = 'r' AND new.relacl IS NULL AND grantee != new.relowner
"""


def version(server: Server) -> int:
    """Return how many steps the server has taken: 0 for a database that nobody has pushed to."""
    if not has(server, "agentctx.format"):
        return 0
    found = server.value("SELECT to_jsonb(format) FROM format")
    if found["version"] > len(STEPS):
        raise AgentctxError(
            f"{server.name} was set up by a newer agentctx (format {found['version']}; this one "
            f"reads up to {len(STEPS)}). Nothing was changed. Upgrade agentctx to use it."
        )
    return int(found.get("steps", found["version"]))


def has(server: Server, table: str) -> bool:
    return bool(server.value("SELECT to_regclass(%s)", [table]))


def migrate(server: Server) -> bool:
    """Add the missing tables. Return False if they will last only as long as the connection."""
    if (found := version(server)) >= len(STEPS):
        return True
    if found and not server.value(_MAY_MIGRATE):
        for step in STEPS[found:]:
            server.run(step.replace("CREATE TABLE", "CREATE TEMP TABLE"))
        return False
    with server.writing():
        # IF NOT EXISTS would still ask for the right to create a schema.
        if not server.value("SELECT to_regnamespace('agentctx')"):
            server.run("CREATE SCHEMA agentctx")
        for step in STEPS[version(server) :]:
            server.run(step)
        server.run("DROP TRIGGER IF EXISTS refuse_departed ON machine")
        server.run(_DOOR)
        for grant in server.column(_GRANTS):
            server.run(grant)
        server.run("ALTER TABLE format ADD COLUMN IF NOT EXISTS steps integer")
        server.run("UPDATE format SET version = %s, steps = %s", [NEEDED, len(STEPS)])
    return True

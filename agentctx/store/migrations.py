"""The schema's history. `PRAGMA user_version` counts the steps that a store has taken.

A released step never changes. To release the last one, append its two parts to `RELEASED` as one
literal text, and empty them.
"""

RELEASED = [
    """
    CREATE TABLE fact (name VARCHAR NOT NULL PRIMARY KEY, value INTEGER NOT NULL);
    INSERT INTO fact VALUES ('identity', random());

    CREATE TABLE reading (
        id INTEGER NOT NULL PRIMARY KEY, agent VARCHAR NOT NULL, path BLOB UNIQUE,
        size INTEGER NOT NULL, mtime_ns INTEGER NOT NULL, parser INTEGER NOT NULL,
        position INTEGER NOT NULL, seal INTEGER NOT NULL, state BLOB NOT NULL,
        skipped VARCHAR, error VARCHAR, replaces INTEGER
    );

    CREATE TABLE thread (
        id INTEGER NOT NULL PRIMARY KEY, agent VARCHAR NOT NULL, native VARCHAR NOT NULL,
        opened_at INTEGER NOT NULL, cwd VARCHAR NOT NULL, parent VARCHAR NOT NULL,
        forked_from VARCHAR NOT NULL, metered BOOLEAN NOT NULL, session INTEGER,
        family INTEGER NOT NULL, checkout VARCHAR NOT NULL, project VARCHAR NOT NULL,
        dirty BOOLEAN NOT NULL, revision INTEGER NOT NULL, first_at INTEGER, last_at INTEGER,
        UNIQUE (agent, native)
    );
    CREATE INDEX thread_session ON thread (session);
    CREATE INDEX thread_cwd ON thread (cwd);
    CREATE INDEX thread_dirty ON thread (dirty);

    CREATE TABLE sighting (
        thread INTEGER NOT NULL, reading INTEGER NOT NULL, key INTEGER NOT NULL,
        family INTEGER NOT NULL, seq INTEGER NOT NULL, at INTEGER NOT NULL,
        model VARCHAR NOT NULL, input INTEGER NOT NULL, cache_read INTEGER NOT NULL,
        cache_write INTEGER NOT NULL, cache_write_1h INTEGER NOT NULL, output INTEGER NOT NULL,
        tier VARCHAR NOT NULL, branch VARCHAR NOT NULL, visible INTEGER NOT NULL,
        purpose VARCHAR NOT NULL, copied BOOLEAN NOT NULL, counted BOOLEAN NOT NULL,
        PRIMARY KEY (thread, reading, key)
    ) WITHOUT ROWID;
    CREATE INDEX sighting_key ON sighting (key, family);

    CREATE TABLE segment (
        id INTEGER NOT NULL PRIMARY KEY, thread INTEGER NOT NULL, reading INTEGER NOT NULL,
        first_at INTEGER NOT NULL, last_at INTEGER NOT NULL, events BLOB NOT NULL
    );
    CREATE INDEX segment_thread ON segment (thread);
    CREATE INDEX segment_reading ON segment (reading);

    CREATE TABLE rollup (
        thread INTEGER NOT NULL, bucket INTEGER NOT NULL, model VARCHAR NOT NULL,
        branch VARCHAR NOT NULL, requests INTEGER NOT NULL, input INTEGER NOT NULL,
        cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL,
        cache_write_1h INTEGER NOT NULL, output INTEGER NOT NULL, cost INTEGER NOT NULL,
        unpriced_requests INTEGER NOT NULL,
        PRIMARY KEY (thread, bucket, model, branch)
    ) WITHOUT ROWID;

    CREATE TABLE summary (
        session INTEGER NOT NULL PRIMARY KEY, revision INTEGER NOT NULL, stamp INTEGER NOT NULL,
        figures BLOB NOT NULL
    );

    CREATE TABLE forgetting (
        id INTEGER NOT NULL PRIMARY KEY, project VARCHAR, session INTEGER,
        since INTEGER NOT NULL, until INTEGER NOT NULL
    );
    CREATE TABLE forgotten (
        key INTEGER NOT NULL, family INTEGER NOT NULL, PRIMARY KEY (key, family)
    ) WITHOUT ROWID
    """,
    """
    CREATE TABLE run (
        job VARCHAR NOT NULL, period VARCHAR NOT NULL, at INTEGER NOT NULL,
        outcome VARCHAR NOT NULL, PRIMARY KEY (job, period)
    );
    CREATE TABLE delivery (
        period VARCHAR NOT NULL, channel VARCHAR NOT NULL, at INTEGER NOT NULL, error VARCHAR,
        PRIMARY KEY (period, channel)
    )
    """,
    """
    CREATE TABLE look (
        id INTEGER NOT NULL PRIMARY KEY, at INTEGER NOT NULL, project VARCHAR NOT NULL,
        tool VARCHAR NOT NULL, path VARCHAR NOT NULL, strategy VARCHAR NOT NULL,
        returned INTEGER NOT NULL, native INTEGER NOT NULL, density FLOAT NOT NULL,
        call INTEGER NOT NULL, digest INTEGER NOT NULL, schemas INTEGER NOT NULL
    )
    """,
    "CREATE TABLE remote (project VARCHAR NOT NULL PRIMARY KEY, name VARCHAR NOT NULL)",
    """
    ALTER TABLE thread ADD COLUMN dirty_since INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX sighting_time ON sighting (thread, at);
    CREATE INDEX thread_opening ON thread (opened_at);
    CREATE INDEX reading_flawed ON reading (id) WHERE skipped IS NOT NULL OR error IS NOT NULL;
    CREATE INDEX thread_unmetered ON thread (id) WHERE NOT metered;
    CREATE INDEX rollup_time ON rollup (bucket, requests, input, cache_read, cache_write,
        cache_write_1h, output, cost, unpriced_requests);
    DROP INDEX segment_thread;
    CREATE INDEX segment_first ON segment (thread, first_at);
    CREATE INDEX segment_last ON segment (thread, last_at)
    """,
]

# What `tables.py` has beyond the released steps. `scripts/migration` writes it.
ADDITIONS = """
    ALTER TABLE reading ADD COLUMN supersedes BOOLEAN DEFAULT 0 NOT NULL;
    CREATE INDEX reading_skimmed ON reading (id) WHERE parser < 0;
    ALTER TABLE thread ADD COLUMN remote VARCHAR DEFAULT '' NOT NULL;
    ALTER TABLE thread ADD COLUMN origin VARCHAR DEFAULT '' NOT NULL;
    CREATE INDEX thread_family ON thread (family);
    CREATE INDEX thread_origin ON thread (origin);
    CREATE TABLE title (agent VARCHAR NOT NULL, native VARCHAR NOT NULL, rank INTEGER NOT NULL, at
        INTEGER NOT NULL, text VARCHAR NOT NULL, PRIMARY KEY (agent, native));
    CREATE TABLE repository (folder VARCHAR NOT NULL, remote VARCHAR NOT NULL, head VARCHAR NOT
        NULL, cloned_at INTEGER NOT NULL, seen_at INTEGER NOT NULL, replaced_at INTEGER DEFAULT 0
        NOT NULL, PRIMARY KEY (folder));
    ALTER TABLE sighting ADD COLUMN searches INTEGER DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN last_pass INTEGER DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN counters INTEGER DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN own BOOLEAN DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN inherited BOOLEAN DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN expected_output INTEGER DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN unlogged_summary INTEGER DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN unlogged_searches INTEGER DEFAULT 0 NOT NULL;
    ALTER TABLE sighting ADD COLUMN cwd VARCHAR DEFAULT '' NOT NULL;
    CREATE TABLE unlogged (thread INTEGER NOT NULL, bucket INTEGER NOT NULL, responses INTEGER NOT
        NULL, compactions INTEGER NOT NULL, searches INTEGER NOT NULL, cost INTEGER NOT NULL,
        PRIMARY KEY (thread, bucket)) WITHOUT ROWID;
    CREATE TABLE cost_record (thread INTEGER NOT NULL, model VARCHAR NOT NULL, cost INTEGER NOT
        NULL, at INTEGER NOT NULL, input INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write
        INTEGER NOT NULL, cache_write_1h INTEGER NOT NULL, output INTEGER NOT NULL, searches INTEGER
        NOT NULL, PRIMARY KEY (thread, model, cost)) WITHOUT ROWID;
    CREATE INDEX cost_record_model ON cost_record (model, at);
    CREATE TABLE learned_price (model VARCHAR NOT NULL, tier VARCHAR NOT NULL, input INTEGER NOT
        NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL, cache_write_1h INTEGER NOT
        NULL, output INTEGER NOT NULL, search INTEGER NOT NULL, PRIMARY KEY (model, tier));
    CREATE TABLE quota (thread INTEGER NOT NULL, agent VARCHAR NOT NULL, name VARCHAR NOT NULL,
        minutes INTEGER NOT NULL, resets_at INTEGER NOT NULL, used_percent FLOAT NOT NULL, refused
        BOOLEAN NOT NULL, first_at INTEGER NOT NULL, last_at INTEGER NOT NULL, "plan" VARCHAR NOT
        NULL, PRIMARY KEY (thread, agent, name, minutes, resets_at, used_percent, refused))
        WITHOUT ROWID;
    CREATE INDEX quota_time ON quota (agent, last_at);
    CREATE TABLE quota_rate (agent VARCHAR NOT NULL, minutes INTEGER NOT NULL, model VARCHAR NOT
        NULL, points FLOAT NOT NULL, PRIMARY KEY (agent, minutes, model));
    ALTER TABLE summary ADD COLUMN course BLOB DEFAULT '' NOT NULL;
    ALTER TABLE summary ADD COLUMN trail BLOB DEFAULT '' NOT NULL;
    ALTER TABLE summary ADD COLUMN units BLOB DEFAULT '' NOT NULL;
    CREATE TABLE consent (server VARCHAR NOT NULL, origin VARCHAR NOT NULL, answer VARCHAR NOT NULL,
        name VARCHAR NOT NULL, former VARCHAR NOT NULL, founded_at INTEGER NOT NULL, PRIMARY KEY
        (server, origin));
    CREATE TABLE exclusion (folder VARCHAR NOT NULL, origin VARCHAR NOT NULL, remote VARCHAR NOT
        NULL, PRIMARY KEY (folder, origin, remote));
"""
# Written by hand, and run after the additions: what fills them, and what is dropped.
CONVERSIONS = """
    UPDATE thread SET origin = project;
    UPDATE thread SET session = NULL, dirty = 1, dirty_since = 0
        WHERE agent = 'codex' AND parent != '';
    INSERT INTO repository (folder, remote, head, cloned_at, seen_at) SELECT DISTINCT project,
        coalesce((SELECT name FROM remote WHERE remote.project = thread.project), ''), '', 0,
        coalesce((SELECT value FROM fact WHERE name = 'pushed'), 0)
        FROM thread WHERE project != '';
    DROP TABLE remote;
    UPDATE sighting SET counters = key WHERE family != 0;
    UPDATE sighting SET expected_output = 65 + visible * 0.35 WHERE output < visible / 10
        AND thread IN (SELECT id FROM thread WHERE agent = 'claude');
"""

STEPS = [*RELEASED, ADDITIONS + CONVERSIONS] if (ADDITIONS + CONVERSIONS).strip() else RELEASED

"""The team's reports over 5 million requests, on a PostgreSQL with its default settings.

One machine's generated history is pushed, and SQL repeats it under other ids for the others.
The server's own rules then sum it, as they do after any push.
"""

import argparse
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import measure
from measure import AGENTCTX

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from agentctx.team import recompute
from agentctx.team import server as servers
from tests.support.postgres import PASSWORD, Postgres
from tests.support.transcripts import Claude

SESSIONS, REQUESTS = 250, 100  # Of one machine, and of one session.
_OTHERS = """
    CREATE TEMP TABLE n AS SELECT n::bigint FROM generate_series(1, {}) AS n;
    INSERT INTO machine SELECT id # n, 'user' || n / 2, 'host' || n, pushed_at FROM machine, n;
    INSERT INTO holding SELECT id # n, machine # n, stamp, thread # n, session # n, family # n,
        agent, native || '-' || n, opened_at, latest, project || n % 20, remote, first_at, last_at,
        unmeasured, forgotten FROM n, holding;
    INSERT INTO figures SELECT holding # n, tokens, cost, counts, token_parts, cost_parts, breaks
        FROM n, figures;
    INSERT INTO sighting SELECT holding # n, key # n, at - n * 7200000, cost, arrived, holding # n,
        input, cache_read, cache_write, cache_write_1h, output, relative, copied, model, branch
        FROM n, sighting ORDER BY 1, 2;
    ANALYZE
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machines", type=int, default=200)
    parser.add_argument("--pause", type=int, default=60, help="mean seconds between requests")
    args = parser.parse_args()
    card, postgres = measure.Scorecard(), Postgres()
    try:
        with tempfile.TemporaryDirectory() as folder:
            report(card, postgres, Path(folder), args)
    finally:
        postgres.close()
    return card.missed


def report(card, postgres, home, args):
    def timed(*command):
        return measure.run(home, AGENTCTX, *command)[0]

    url = postgres.database()
    write(home / ".config/agentctx/settings.toml", f'[team]\nurl = "{url}"\n'.encode())
    write(home / ".pgpass", f"*:*:*:*:{PASSWORD}\n".encode()).chmod(0o600)
    for session in (sessions := list(history(args.pause))):
        write(home / session.name, session.data)
    own = measure.agentctx(home, "audit", "--all", "--days", "0")["totals"]
    card.add(f"first push of {own['requests']:,} requests", timed("team", "push", "--yes"), " s")

    with servers.connected(f"{url}?password={PASSWORD}", may_hold_password=True) as server:
        server.run(_OTHERS.format(args.machines - 1))
        ids = server.column("SELECT DISTINCT session FROM holding")
        for start in range(0, len(ids), 5000):
            recompute.summarise(server, set(ids[start : start + 5000]))
        server.run("VACUUM ANALYZE")
        size = server.value("SELECT pg_database_size(current_database())")
        rollups = server.value("SELECT count(*) FROM rollup")
    totals = measure.agentctx(home, "usage", "--team")["totals"]
    assert all(totals[name] == own[name] * args.machines for name in ("requests", "output"))
    detail = f"{totals['requests']:,} requests, {len(ids):,} sessions, {rollups:,} rollups"
    card.add("database", size / measure.MB, " MB", detail=detail)
    for by in ("day", "user", "host", "project", "model", "session"):
        took = measure.median(lambda by=by: timed("usage", "--team", "--by", by, "--json"))
        card.add(f"usage --team --by {by}", took, " s", 3)
    for days in ("30", "0"):
        took = measure.median(lambda d=days: timed("audit", "--team", "--all", "--days", d))
        card.add(f"audit --team --all --days {days}", took, " s")

    def push_one_more():
        write(home / sessions[-1].name, sessions[-1].turn().data)
        return timed("team", "push")

    card.add("a push of one new request", measure.median(push_one_more), " s")


def history(pause):
    chance = Random(1)
    for n in range(SESSIONS):
        at = datetime.now(UTC) - timedelta(days=365 * (SESSIONS - n) / SESSIONS)
        model = chance.choice(["claude-sonnet-4-6", "claude-opus-4-6"])
        session = Claude(f"s{n}", f"/work/p{n % 5}-", at.isoformat(), f"b{n % 9}", model).prompt()
        for _ in range(REQUESTS):
            act = chance.choice([session.read, session.edit, session.shell])
            act(f"file{chance.randrange(40)}", size=chance.randrange(2000))
            session.wait(seconds=chance.expovariate(1 / pause))
        yield session


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


if __name__ == "__main__":
    sys.exit(main())

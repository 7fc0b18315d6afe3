"""No transcript fails its parser or an audit, and how its bytes arrive changes nothing.

An input is a plan and, from its second line, a transcript or a JSON line for each row of a
database. The plan has a byte for the format, two for where the file is cut, and then three for each
change of structure, which changes of single bytes would seldom hit upon.
"""

import json
import shlex
import sqlite3
import tempfile
from contextlib import closing, suppress
from copy import deepcopy
from functools import cache
from pathlib import Path

from agentctx.advice.listing import findings_in
from agentctx.advice.replayers import Replayer
from agentctx.audit import layers, sessions, tally, waterfall
from agentctx.audit.learning import corrections
from agentctx.audit.selection import EVERYTHING
from agentctx.audit.subjects import Namer
from agentctx.audit.whatif import habits
from agentctx.audit.whatif.scenario import AS_IT_WAS, Scenario
from agentctx.audit.whatif.tracing import trace
from agentctx.core import clock
from agentctx.core.agents import AGENTS
from agentctx.core.batches import Task
from agentctx.core.prices import PriceTable
from agentctx.core.settings import Settings
from agentctx.ingest import reader
from agentctx.ingest.planning import PARSERS
from agentctx.ingest.sources.opencode import events as opencode  # noqa: F401
from agentctx.operations.spend import gaps
from agentctx.operations.spend.audit import explained
from agentctx.store import database, queries, writer
from agentctx.store.recompute import recompute
from tests.fuzz import transcript_seeds
from tests.fuzz.transcript_seeds import FORMATS

ODD = [None, True, 0, -1, 7, 10**8, 2**63, -(2**70), 1e308, 0.5, "", "x", "\0", "\ud800", "a/../"]
ODD += ["//[", "\x1e", "\x1f", "9" * 5000, "0001-01-01", "2999-12-31T23:59:59Z", "mcp__", "{}"]
ODD += [[], [[]], [1], [""], [{}], [None], {}, {"type": 1}, {"": {}}, shlex.join(["sh", "-c", ""])]
RULES = sessions.Rules(PriceTable(Settings()), Settings().audit)
CHANGES = (
    Scenario(cap_result=50, cache_ttl="1h", compact_at=9000, drop=frozenset({"mcp:docs"})),
    Scenario(cache_ttl="5m", model="gpt-5.4", cap_output=50, effort="low", fresh_after_pause=1),
    Scenario(undo_compact_at=9000, undo_cap_output=(50, 30_000)),
)


def seeds():
    return [bytes([kind, 1, 1]) + b"\n" + data for kind, data in transcript_seeds.seeds()]


def check(data):
    plan, _, body = data.partition(b"\n")
    plan = plan.ljust(3, b"\0")
    agent, name, schema = FORMATS[plan[0] % len(FORMATS)]
    body = restructured(body, plan[3:]) if plan[5:] else body
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).parent.mkdir(parents=True)
        whole = history(agent, path, schema, [body])
        cut = int.from_bytes(plan[1:3]) % (len(body) + 1)
        if name.endswith(".jsonl") and not is_ambiguous(body, cut):
            assert history(agent, path, schema, [body[:cut], body]) == whole


def is_ambiguous(body, cut):
    """A whole record counts before its line ends, though what follows it may spoil the line."""
    before, after = body[:cut].rpartition(b"\n")[2], body[cut:].partition(b"\n")[0]
    return b"\r" in before or (before.rstrip().endswith(b"}") and parsed(before + after) is None)


def parsed(line):
    with suppress(ValueError, RecursionError):
        return json.loads(line)


def restructured(body, plan):
    lines = body.split(b"\n")
    records = [parsed(line) for line in lines]
    for high, low, choice in list(zip(plan[::3], plan[1::3], plan[2::3], strict=False))[:20]:
        places = list(places_in(records))
        holder, key = places[(high * 256 + low) % len(places)]
        if choice < 160:
            holder[key] = deepcopy(ODD[choice % len(ODD)])
        elif choice < 200 and holder is not records:
            del holder[key]
        else:
            other, name = places[(high + low * choice) % len(places)]
            holder[key] = deepcopy(other[name])
    pairs = zip(lines, records, strict=True)
    return b"\n".join(line if new is None else json.dumps(new).encode() for line, new in pairs)


def places_in(value, depth=0):
    if isinstance(value, dict | list) and depth < 12:
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key], depth + 1)


def fill(path, schema, body):
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; {schema}")
        for row in map(parsed, body.split(b"\n")):
            if isinstance(row, list) and row and str(row[0]).isalpha():
                cells = [json.dumps(c) if isinstance(c, dict | list) else c for c in row[1:]]
                with suppress(sqlite3.Error, OverflowError, UnicodeError):
                    db.execute(f"INSERT INTO {row[0]} VALUES ({','.join('?' * len(cells))})", cells)


@cache
def empty_store():
    store = sqlite3.connect(":memory:")
    with tempfile.TemporaryDirectory() as folder, database.opened(Path(folder, "store.db")) as db:
        db.backup(store)
    return store


def history(agent, path, schema, versions):
    """The events and totals that are stored after each version of the file has been read."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        empty_store().backup(db)
        task = Task(agent, bytes(path), 0, 1_772_442_000 * 10**9)
        for body in versions:
            fill(path, schema, body) if schema else path.write_bytes(body)
            for batch in list(reader.read(0, task)):
                assert batch.error is None, batch.error
                with database.writing(db):
                    task.reading = writer.store(db, task, batch, PARSERS[agent])
                task.bookmark = batch.bookmark
            recompute(db, RULES.prices, "/home/ann")
        found = queries.sessions(db, queries.Scope())
        replays = [sessions.replay(db, session, RULES.prices) for session in found]
        billed = queries.usage(db, queries.Scope(), "agent")
        if len(versions) == 1:
            totals = [audit(replayed) for replayed in replays]
            assert sum(t.tokens for t in totals) == sum(t.tokens for _, t in billed)
            assert sum(t.cost for t in totals) == sum(t.cost for _, t in billed)
        threads = [thread.timeline for replayed in replays for thread in replayed.threads]
        return billed, sorted([(t.native, repr(t.events)) for t in threads])


def audit(replayed):
    figures, name = tally.tally(replayed, RULES), Namer({replayed.session.project})
    totals = figures.totals
    assert sum(tokens for tokens, *_ in figures.ledger.values()) == totals.tokens
    assert sum(cost for _, cost, *_ in figures.ledger.values()) == totals.cost
    rows = [*figures.ledger.values(), *figures.pools.values(), *figures.files.values()]
    assert all(min(row) >= 0 for row in [totals, [0, *figures.counts.values()], *rows]), figures

    evidence = layers.Evidence(figures, [(replayed.session, figures)], name, clock.UTC)
    views = [explained(findings_in(figures, RULES.thresholds, name), gaps.unknown(), [])]
    views += [layer(evidence) for layer in layers.LAYERS.values()]
    views += waterfall.Waterfall(replayed, 100, name, clock.UTC).threads()
    json.dumps(views, allow_nan=False, ensure_ascii=False).encode()
    for thread in replayed.threads:
        list(corrections.find_corrections(thread.timeline))
    agent = AGENTS[replayed.session.agent]
    replayer = Replayer(trace(replayed), agent, RULES.prices, EVERYTHING)
    usual = habits.measure(agent, [], [])
    for change in CHANGES:
        replayer.outcome(change, usual, low=True)
    outcome = replayer.outcome(AS_IT_WAS, usual)
    assert outcome.replayed == outcome.actual == totals.cost
    return totals

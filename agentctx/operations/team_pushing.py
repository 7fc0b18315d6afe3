"""Sends this machine's numbers to the team's server, by hand or when it is due."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from agentctx.audit.collect import Collector
from agentctx.audit.sessions import Rules
from agentctx.core import clock, locks
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.projects import storable
from agentctx.core.totals import dollars
from agentctx.operations import team_access
from agentctx.operations.context import Context, Result
from agentctx.store import jobs, sharing
from agentctx.store.queries import Scope
from agentctx.team import lineage, push, schema
from agentctx.team.naming import Machine
from agentctx.team.outbox import Outbox
from agentctx.team.server import Server

JOB = "team"


def team_push(context: Context, dry_run: bool = False) -> Result:
    if dry_run:
        return _rehearse(context)
    connection = team_access.connect(context)
    with locks.holding(f"{context.store}.team.lock"):
        try:
            with connection as server:
                result = _send(context, server)
        except AgentctxError as error:
            _record(context, str(error))
            raise
        _record(context, None)
    return result


def team_push_due(context: Context) -> Result:
    """A push that failed is tried again after the same time as one that worked."""
    wanted, last = context.settings.team, jobs.runs(context.db, JOB, 1)
    rested = not last or abs(clock.now() - last[0].at) >= wanted.every_minutes * clock.MINUTE
    return {"due": bool(wanted.url and wanted.every_minutes and rested)}


def team_status(context: Context) -> Result:
    machine, last = team_access.machine(context), jobs.runs(context.db, JOB, 1)
    result: Result = {
        "user": machine.user,
        "host": machine.host,
        "every_minutes": context.settings.team.every_minutes,
        "last_push": {"at": clock.iso(last[0].at, context.zone), **last[0].outcome}
        if last
        else None,
    }
    try:
        with team_access.connect(context) as server:
            return result | {"team": team_access.coverage(context, server), "error": None}
    except AgentctxError as error:
        return result | {"team": None, "error": str(error)}


def _record(context: Context, error: str | None) -> None:
    jobs.record(context.db, jobs.Run(JOB, "", clock.now(), {"error": error}))


def _send(context: Context, server: Server) -> Result:
    report, parcels = context.catch_up(), _Tally()
    schema.migrate(server)
    if lineage.is_overtaken(context.db, server, team_access.machine(context)):
        lineage.part(context.db)
    machine = team_access.machine(context)
    outbox = _outbox(context, machine)
    push.begin(server, machine)
    for change in push.changes(outbox, server, context.progress):
        push.apply(server, change)
        parcels.add(change)
    push.finish(context.db, server, machine)
    report.pop("looked_in", None)
    return parcels.result(machine, server.name) | {"dry_run": False, "ingest": report}


def _rehearse(context: Context) -> Result:
    """It changes nothing on the server, and does without one."""
    context.catch_up()
    machine, parcels = team_access.machine(context), _Tally(keep=True)
    with ExitStack() as stack:
        server = None
        try:
            server = stack.enter_context(team_access.connect(context))
        except AgentctxError as error:
            context.warnings.append(f"This is what a first push would send. {error}")
        known = server if server and schema.version(server) == len(schema.STEPS) else None
        if known and lineage.is_overtaken(context.db, known, machine):
            machine = machine._replace(id=0)  # The push will give it a new one.
        for change in push.changes(_outbox(context, machine), known, context.progress):
            parcels.add(change)
    result = parcels.result(machine, server.name if server else None)
    return result | {"dry_run": True, "rows": parcels.rows}


def _outbox(context: Context, machine: Machine) -> Outbox:
    is_private, prices = _exclusions(context), context.ingest.prices
    collector = Collector(context.db, Rules(prices, context.settings.audit), context.progress)
    collector.prepare(Scope())
    name = partial(team_access.project, context)
    return Outbox(context.db, machine, prices, collector, name, is_private)


def _exclusions(context: Context) -> Callable[[str], bool]:
    """A mistake in them would share what was meant to stay, so it does not pass in silence."""
    at_home, private = context.caller._replace(cwd=context.caller.home), []
    for given in context.settings.team.exclude:
        folder = at_home.absolute(given)
        spellings = [storable(spell(folder)).rstrip("/") + "/" for spell in (str, os.path.realpath)]
        private += spellings
        if os.path.isdir(folder) or any(sharing.ran_in(context.db, each) for each in spellings):
            continue
        if "*" in given or "$" in given:
            raise UsageError(
                f"Nothing was sent: team.exclude has {given}, and takes no patterns or variables. "
                "Name the folder itself, such as ~/personal."
            )
        context.warnings.append(f"team.exclude has {given}, but there is no folder {folder}.")
    return lambda folder: f"{storable(folder)}/".startswith(tuple(private))


class _Tally:
    def __init__(self, keep: bool = False) -> None:
        self._keep = keep
        self._counts = Counter(dict.fromkeys(("requests", "sessions", "removed"), 0))
        self._cost = 0
        self._names: dict[str, set[str]] = {"projects": set(), "branches": set(), "models": set()}
        self.rows: dict[str, list[Result]] = {"threads": [], "requests": [], "figures": []}

    def add(self, change: push.Change) -> None:
        parcels, sent = change.parcels, change.sent
        sessions = {p.holding.session for p in parcels if p.holding.native}
        self._counts.update(requests=len(sent), sessions=len(sessions), removed=len(change.removed))
        self._cost += sum(row.cost or 0 for row in sent)
        self._names["projects"].update(p.holding.project for p in parcels)
        self._names["branches"].update(row.branch for row in sent)
        self._names["models"].update(row.model for row in sent)
        if self._keep:
            self.rows["threads"] += (p.holding._asdict() for p in parcels)
            self.rows["requests"] += (row._asdict() for row in sent)
            self.rows["figures"] += (
                {"holding": p.holding.id, **p.numbers._asdict()} for p in parcels if p.numbers
            )

    def result(self, machine: Machine, server: str | None) -> Result:
        names = {kind: sorted(filter(None, found)) for kind, found in self._names.items()}
        sender = {"server": server, "user": machine.user, "host": machine.host}
        return sender | self._counts | {"cost_usd": dollars(self._cost)} | names

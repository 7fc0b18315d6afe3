"""Sends this machine's numbers to the team's server, by hand or when it is due."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from agentctx.audit.collect import Collector
from agentctx.audit.sessions import Rules
from agentctx.core import clock, locks
from agentctx.core.errors import AgentctxError
from agentctx.core.totals import dollars
from agentctx.operations.base import Context, Result
from agentctx.operations.team import access, choosing
from agentctx.store import consents, jobs
from agentctx.store.queries import Scope
from agentctx.team import leaving, machine_identity, naming, push, queries, renames, schema
from agentctx.team.branches import Branches
from agentctx.team.consent import Choices
from agentctx.team.naming import Machine
from agentctx.team.outbox import Outbox
from agentctx.team.server import Server

JOB = "team"


class _Word(NamedTuple):
    """What the user says with this push. The daemon says nothing."""

    yes: bool  # To all that waits, unless projects are named.
    projects: Sequence[str]  # By folder or name.
    agree: Sequence[str]  # These two are origins, from the answer to a question.
    decline: Sequence[str]


def team_push(
    context: Context,
    dry_run: bool = False,
    yes: bool = False,
    projects: Sequence[str] = (),
    agree: Sequence[str] = (),
    decline: Sequence[str] = (),
) -> Result:
    word = _Word(yes, projects, agree, decline)
    if dry_run:
        return _rehearse(context, word)
    connection = access.connect(context)
    with locks.holding(access.lock(context)):
        try:
            with connection as server:
                result = _send(context, server, word)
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
    machine, last = access.machine(context), jobs.runs(context.db, JOB, 1)
    result: Result = {
        "user": machine.user,
        "host": machine.host,
        "every_minutes": context.settings.team.every_minutes,
        "last_push": {"at": clock.iso(last[0].at, context.zone), **last[0].outcome}
        if last
        else None,
    }
    result |= {"team": None, "error": None, "shared": [], "waiting": [], "kept": [], "left": False}
    try:
        with access.connect(context) as server:
            result["team"] = access.coverage(context, server)
            context.catch_up()
            return result | choosing.described(_standing(context, server), folders=True)
    except AgentctxError as error:
        return result | {"error": str(error)}


def _record(context: Context, error: str | None) -> None:
    jobs.record(context.db, jobs.Run(JOB, "", clock.now(), {"error": error}))


def _send(context: Context, server: Server, word: _Word) -> Result:
    report, uploads = context.catch_up(), _Tally()
    report.pop("looked_in", None)
    choices = _standing(context, server)
    consents.replace_pins(context.db, choices.exclusions.pins)
    choices.exclusions.check()
    agreed = _hear(context, choices, word)
    schema.migrate(server)
    if agreed:
        leaving.rejoin(server, access.machine(context).id)
    choices.save()
    if not choices.has_left:
        _deliver(context, server, choices, uploads, join=word.yes)
    result = uploads.result(access.machine(context), server.name)
    described = choosing.described(choices)
    return result | described | {"agreed": agreed, "dry_run": False, "ingest": report}


def _deliver(
    context: Context, server: Server, choices: Choices, uploads: "_Tally", join: bool
) -> None:
    """A machine that has nothing to share does not even send its name, unless it is to `join`."""
    if machine_identity.is_overtaken(context.db, server, access.machine(context)):
        machine_identity.part(context.db)
    machine = access.machine(context)
    if is_member := join or any(each.id == machine.id for each in queries.members(server)):
        push.begin(server, machine)
    outbox = _outbox(context, machine, choices, schema.version(server))
    for change in push.changes(outbox, server, context.progress):
        if not is_member:
            push.begin(server, machine)
            is_member = True
        push.apply(server, change)
        uploads.add(change)
    if is_member:
        renames.publish(server, machine.id, (choices.answers[s.origin] for s in choices.shared()))
        push.finish(context.db, server, machine)


def _rehearse(context: Context, word: _Word) -> Result:
    """It changes nothing, does without a server, and includes the projects that wait."""
    context.catch_up()
    machine, uploads = access.machine(context), _Tally(keep=True)
    with ExitStack() as stack:
        server = None
        try:
            server = stack.enter_context(access.connect(context))
        except AgentctxError as error:
            context.warnings.append(f"This is what a first push would send. {error}")
        choices = _standing(context, server)
        described = choosing.described(choices)
        agreed = _hear(context, choices, word._replace(yes=True))
        steps = schema.version(server) if server else 0
        known = server if steps else None
        if known and machine_identity.is_overtaken(context.db, known, machine):
            machine = machine._replace(id=0)  # The push will give it a new one.
        outbox = _outbox(context, machine, choices, steps)
        for change in push.changes(outbox, known, context.progress):
            uploads.add(change)
    result = uploads.result(machine, server.name if server else None)
    return result | described | {"agreed": agreed, "dry_run": True, "rows": uploads.rows}


def _standing(context: Context, server: Server | None) -> Choices:
    machine = access.machine(context)
    choices = choosing.standing(context.db, context.caller, context.folders, machine, server)
    context.warnings += choosing.unmatched(choices, context.caller, context.folders)
    return choices


def _hear(context: Context, choices: Choices, word: _Word) -> list[str]:
    """Take in the user's word. Return the names of the projects that are shared from now on."""
    before, waiting = set(choices.shared()), {source.origin for source in choices.waiting()}
    for given in word.projects:
        choosing.name(choices, given, context.caller)
    choices.answer(waiting.intersection(word.decline), "no")
    to_all = word.yes and not word.projects
    choices.answer(waiting if to_all else waiting.intersection(word.agree), "yes")
    choices.extend()
    return sorted({naming.label(source.name) for source in set(choices.shared()) - before})


def _outbox(context: Context, machine: Machine, choices: Choices, steps: int) -> Outbox:
    db, prices = context.db, context.ingest.prices
    collector = Collector(db, Rules(prices, context.settings.audit), context.progress)
    for project in {source.project for source in choices.shared()}:
        collector.prepare(Scope(project=project))
    branches = Branches(db, choices, context.caller.home)
    return Outbox(db, machine, prices, collector, choices, branches, steps)


class _Tally:
    def __init__(self, keep: bool = False) -> None:
        self._keep = keep
        self._counts = Counter(dict.fromkeys(("requests", "sessions", "removed"), 0))
        self._cost = 0
        self._names: dict[str, set[str]] = {"projects": set(), "branches": set(), "models": set()}
        self.rows: dict[str, list[Result]] = {
            kind: [] for kind in ("threads", "requests", "figures", "descents")
        }

    def add(self, change: push.Change) -> None:
        uploads, sent = change.uploads, change.sent
        sessions = {p.holding.session for p in uploads if p.holding.native}
        self._counts.update(requests=len(sent), sessions=len(sessions), removed=len(change.removed))
        self._cost += sum(row.cost or 0 for row in sent)
        self._names["projects"].update(p.holding.project for p in uploads)
        self._names["branches"].update(row.branch for row in sent)
        self._names["models"].update(row.model for row in sent)
        if self._keep:
            self.rows["threads"] += (p.holding._asdict() for p in uploads)
            self.rows["requests"] += (row._asdict() for row in sent)
            self.rows["descents"] += (p.descent._asdict() for p in uploads if p.descent)
            self.rows["figures"] += (
                {"holding": p.holding.id, **p.numbers._asdict()} for p in uploads if p.numbers
            )

    def result(self, machine: Machine, server: str | None) -> Result:
        names = {kind: sorted(filter(None, found)) for kind, found in self._names.items()}
        sender = {"server": server, "user": machine.user, "host": machine.host}
        return sender | self._counts | {"cost_usd": dollars(self._cost)} | names

"""Sends this machine's numbers to the team's server, by hand or when it is due."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

from agentctx.api import team as api
from agentctx.api.base import Due, NoParams, Reply
from agentctx.api.team import Pushed, PushParams, Sent, TeamStatus
from agentctx.audit.collect import Collector
from agentctx.audit.sessions import Rules
from agentctx.core import clock, locks
from agentctx.core.errors import AgentctxError
from agentctx.core.totals import dollars
from agentctx.operations import skims
from agentctx.operations.base import Context, handles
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


@handles(api.TEAM_PUSH)
def team_push(context: Context, asked: PushParams) -> Pushed:
    if asked.dry_run:
        return _dry_run(context, asked)
    connection = access.connect(context)
    with locks.holding(access.lock(context)):
        try:
            with connection as server:
                result = _push(context, server, asked)
        except AgentctxError as error:
            _record(context, str(error))
            raise
        _record(context, None)
    return result


@handles(api.TEAM_PUSH_DUE)
def team_push_due(context: Context, _: NoParams) -> Due:
    """Return whether the interval has passed since the last push, even if that push failed."""
    wanted, last = context.settings.team, jobs.runs(context.db, JOB, 1)
    rested = not last or abs(clock.now() - last[0].at) >= wanted.every_minutes * clock.MINUTE
    return {"due": bool(wanted.url and wanted.every_minutes and rested)}


@handles(api.TEAM_STATUS)
def team_status(context: Context, _: NoParams) -> TeamStatus:
    machine, last, team, error = access.machine(context), None, None, None
    for run in jobs.runs(context.db, JOB, 1):
        last = api.LastPush(at=clock.iso(run.at, context.zone), error=run.outcome["error"])
    standing = api.Standing(shared=[], waiting=[], kept=[], left=False)
    try:
        with access.connect(context) as server:
            team = access.coverage(context, server)
            access.warn_of_unasking(context, server)
            context.catch_up()
            standing = choosing.described(_choices(context, server), folders=True)
    except AgentctxError as failure:
        error = str(failure)
    return {
        "user": machine.user,
        "host": machine.host,
        "every_minutes": context.settings.team.every_minutes,
        "last_push": last,
        "team": team,
        "error": error,
        **Reply(),
        **standing,
    }


def _record(context: Context, error: str | None) -> None:
    jobs.record(context.db, jobs.Run(JOB, "", clock.now(), {"error": error}))


def _push(context: Context, server: Server, asked: PushParams) -> Pushed:
    report = context.catch_up()
    report.pop("looked_in", None)
    choices = _choices(context, server)
    consents.replace_pins(context.db, choices.exclusions.pins)
    choices.exclusions.check()
    agreed = _take_answers(context, choices, asked)
    schema.migrate(server)
    if agreed:
        leaving.rejoin(server, access.machine(context).id)
    choices.save()
    sent = _summed(() if choices.has_left else _deliver(context, server, choices, join=asked.yes))
    machine = access.machine(context)
    access.warn_of_unasking(context, server, machine.user)
    return {
        "server": server.name,
        "user": machine.user,
        "host": machine.host,
        **sent,
        **choosing.described(choices),
        "agreed": agreed,
        "dry_run": False,
        **api.PushExtras(ingest=report),
    }


def _deliver(
    context: Context, server: Server, choices: Choices, join: bool
) -> Iterator[push.Change]:
    """Apply and yield each change. With none, and unless it is to `join`, not even a name goes."""
    if machine_identity.is_overtaken(context.db, server, access.machine(context)):
        machine_identity.take_new_id(context.db)
    machine = access.machine(context)
    if is_member := join or any(each.id == machine.id for each in queries.members(server)):
        push.begin(server, machine)
    outbox = _outbox(context, machine, choices, schema.version(server))
    for change in push.changes(outbox, server, context.progress):
        if not is_member:
            push.begin(server, machine)
            is_member = True
        push.apply(server, change)
        yield change
    if is_member:
        renames.publish(server, machine.id, (choices.answers[s.origin] for s in choices.shared()))
        push.finish(context.db, server, machine)


def _dry_run(context: Context, asked: PushParams) -> Pushed:
    """Return what a push would send, with the projects that wait. It needs no server."""
    context.catch_up()
    machine = access.machine(context)
    with ExitStack() as stack:
        server = None
        try:
            server = stack.enter_context(access.connect(context))
        except AgentctxError as error:
            context.warn(f"This is what a first push would send. {error}")
        choices = _choices(context, server)
        standing = choosing.described(choices)
        agreed = _take_answers(context, choices, asked._replace(yes=True))
        steps = schema.version(server) if server else 0
        known = server if steps else None
        if known and machine_identity.is_overtaken(context.db, known, machine):
            machine = machine._replace(id=0)  # The push will give it a new one.
        outbox = _outbox(context, machine, choices, steps)
        changes = list(push.changes(outbox, known, context.progress))
    return {
        "server": server.name if server else None,
        "user": machine.user,
        "host": machine.host,
        **_summed(changes),
        **standing,
        "agreed": agreed,
        "dry_run": True,
        **api.PushExtras(rows=_rows(changes)),
    }


def _choices(context: Context, server: Server | None) -> Choices:
    machine = access.machine(context)
    choices = choosing.choices_so_far(context.db, context.caller, context.folders, machine, server)
    context.warnings += choosing.unmatched(choices, context.caller, context.folders)
    return choices


def _take_answers(context: Context, choices: Choices, asked: PushParams) -> list[str]:
    """Enter the user's answers, and return the names of the projects that are newly shared."""
    before, waiting = set(choices.shared()), {source.origin for source in choices.waiting()}
    for given in asked.projects:
        choosing.agree_to(choices, given, context.caller)
    choices.answer(waiting.intersection(asked.decline), "no")
    to_all = asked.yes and not asked.projects
    choices.answer(waiting if to_all else waiting.intersection(asked.agree), "yes")
    choices.extend()
    return sorted({naming.label(source.name) for source in set(choices.shared()) - before})


def _outbox(context: Context, machine: Machine, choices: Choices, steps: int) -> Outbox:
    db, prices = context.db, context.ingest.prices
    collector = Collector(db, Rules(prices, context.settings.audit), context.progress)
    scopes = {Scope(project=source.project) for source in choices.shared()}
    for scope in scopes:
        collector.prepare(scope)
    skims.warn_of_lacking(context, *scopes)
    branches = Branches(db, choices, context.caller.home)
    return Outbox(db, machine, prices, collector, choices, branches, steps)


def _summed(changes: Iterable[push.Change]) -> Sent:
    requests = sessions = removed = cost = 0
    projects, branches, models = set[str](), set[str](), set[str]()
    for change in changes:
        requests += len(change.sent)
        sessions += len({each.holding.session for each in change.uploads if each.holding.native})
        removed += len(change.removed)
        cost += sum(row.cost or 0 for row in change.sent)
        projects.update(each.holding.project for each in change.uploads)
        branches.update(row.branch for row in change.sent)
        models.update(row.model for row in change.sent)
    return {
        "requests": requests,
        "sessions": sessions,
        "removed": removed,
        "cost_usd": dollars(cost),
        "projects": sorted(projects - {""}),
        "branches": sorted(branches - {""}),
        "models": sorted(models - {""}),
    }


def _rows(changes: Sequence[push.Change]) -> dict[str, list[dict[str, object]]]:
    uploads = [upload for change in changes for upload in change.uploads]
    return {
        "threads": [each.holding._asdict() for each in uploads],
        "requests": [row._asdict() for change in changes for row in change.sent],
        "figures": [{"holding": u.holding.id, **u.numbers._asdict()} for u in uploads if u.numbers],
        "descents": [each.descent._asdict() for each in uploads if each.descent],
    }

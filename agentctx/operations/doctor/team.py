"""Whether pushes reach the team's server. It is only read."""

import sqlite3
from contextlib import suppress
from functools import partial

from agentctx.client import life
from agentctx.core import clock, settings
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import minute, plural
from agentctx.operations import team_access
from agentctx.operations.doctor import integrity
from agentctx.operations.doctor.finding import Blocked, Finding, Findings, explained
from agentctx.operations.doctor.patient import Patient
from agentctx.operations.team_pushing import JOB
from agentctx.store import jobs
from agentctx.team import queries, schema

PUSH = "Run `agentctx team push`."


def team(patient: Patient) -> Findings:
    wanted = patient.settings.team
    if not wanted.url:
        raise Blocked("No server is set, and none is needed.")
    try:
        with team_access.reach(wanted, patient.caller) as server:
            machines = len(queries.members(server)) if schema.version(server) else 0
    except AgentctxError as error:
        yield explained("fail", str(error))
        return
    faults = list(_pushes(patient))
    if not (faults or machines):
        faults = [Finding("warn", f"Nothing has been pushed to {server.name} yet.", PUSH)]
    yield from faults or [Finding("ok", f"{server.name} answers: {plural(machines, 'machine')}.")]


def _pushes(patient: Patient) -> Findings:
    warning, scheduled = partial(Finding, "warn"), patient.settings.team.every_minutes
    if (last := _last_push(patient)) and last.outcome["error"]:
        when = minute(clock.iso(last.at, clock.zone(patient.settings.timezone)))
        needs = " The daemon has none of this shell's variables, so it needs ~/.pgpass."
        found = f"The last push, at {when}, failed. {last.outcome['error']}"
        yield warning(found, PUSH + needs * bool(scheduled))
    if not scheduled:
        return
    if not settings.load(patient.folders.settings, patient.caller._replace(env={})).team.url:
        found = "The server is named only in this shell, so the daemon never pushes."
        yield warning(found, "Set team.url with `agentctx config set`.")
    elif life.pid(patient.home) is None:
        yield warning("Pushes are scheduled, but no daemon runs.", "Run `agentctx daemon install`.")


def _last_push(patient: Patient) -> jobs.Run | None:
    if patient.store_state.status != "fail" and patient.store.is_file():
        # A store in an old format may lack the table.
        with suppress(sqlite3.OperationalError), integrity.reading(patient.store) as db:
            return next(iter(jobs.runs(db, JOB, 1)), None)
    return None

"""Checks that pushes reach the team's server, which is only read."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from agentctx.api.team import Standing
from agentctx.client import daemon_process
from agentctx.core import clock, settings_loading
from agentctx.core.errors import AgentctxError
from agentctx.core.formats import minute, plural, some
from agentctx.operations.doctor import integrity
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings, explained
from agentctx.operations.team import access, choosing
from agentctx.operations.team.push import JOB
from agentctx.store import jobs
from agentctx.store.database import Store
from agentctx.team import naming, queries, schema
from agentctx.team.server import Server

T = TypeVar("T")
PUSH = "Run `agentctx team push`."


def team(environment: Environment) -> Findings:
    wanted = environment.settings.team
    if not wanted.url:
        raise Blocked("No server is set, and none is needed.")
    try:
        with access.reach(wanted, environment.caller) as server:
            machines = len(queries.members(server)) if schema.version(server) else 0
            projects = _projects(environment, server)
    except AgentctxError as error:
        yield explained("fail", str(error))
        return
    if projects and projects["left"]:
        yield Finding("ok", f"You have left {server.name}, so nothing is pushed.")
        return
    faults = list(_pushes(environment))
    if projects and (waiting := [each["name"] for each in projects["waiting"]]):
        found = f"Not pushed until you agree: {some(waiting)}."
        faults.append(Finding("warn", found, "Run `agentctx team push`, and say which may go."))
    if not (faults or machines):
        faults = [Finding("warn", f"Nothing has been pushed to {server.name} yet.", PUSH)]
    yield from faults or [Finding("ok", f"{server.name} answers: {plural(machines, 'machine')}.")]


def _pushes(environment: Environment) -> Findings:
    warning, scheduled = partial(Finding, "warn"), environment.settings.team.every_minutes
    if (last := _last_push(environment)) and last.outcome["error"]:
        zone = clock.zone(environment.settings.timezone, environment.caller.env.get("TZ"))
        when = minute(clock.iso(last.at, zone))
        needs = " The daemon has none of this shell's variables, so it needs ~/.pgpass."
        found = f"The last push, at {when}, failed. {last.outcome['error']}"
        yield warning(found, PUSH + needs if scheduled else PUSH)
    if not scheduled:
        return
    written = settings_loading.load(
        environment.folders.settings, environment.caller._replace(env={})
    )
    if not written.team.url:
        found = "The server is named only in this shell, so the daemon never pushes."
        yield warning(found, "Set team.url with `agentctx config set`.")
    elif daemon_process.pid(environment.home) is None:
        yield warning("Pushes are scheduled, but no daemon runs.", "Run `agentctx daemon install`.")


def _projects(environment: Environment, server: Server) -> Standing | None:
    def standing(db: Store) -> Standing:
        machine = naming.machine(db, environment.store, environment.settings.team)
        caller, folders = environment.caller, environment.folders
        choices = choosing.choices_so_far(db, caller, folders, machine, server)
        return choosing.described(choices)

    return _from_store(environment, standing)


def _last_push(environment: Environment) -> jobs.Run | None:
    return _from_store(environment, lambda db: next(iter(jobs.runs(db, JOB, 1)), None))


def _from_store(environment: Environment, read: Callable[[Store], T]) -> T | None:
    if environment.store_state.status != "fail" and environment.store.is_file():
        # A store in an old format may lack a table.
        with suppress(sqlite3.OperationalError), integrity.reading(environment.store) as db:
            return read(db)
    return None

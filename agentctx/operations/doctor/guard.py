"""Whether the guard is connected whole, and whether the agent runs it."""

from contextlib import suppress
from functools import partial

from agentctx.client import claude_plugin
from agentctx.connect import guard
from agentctx.connect.guard import GuardHook
from agentctx.core.agent_traits import GuardHooks
from agentctx.core.agents import AGENTS
from agentctx.core.errors import AgentctxError
from agentctx.guard.notes import Notes
from agentctx.operations.doctor import programs
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings
from agentctx.service import spec

_CONNECT = "`agentctx connect all --guard`"


def guards(environment: Environment) -> Findings:
    is_connected = False
    for key, agent in AGENTS.items():
        entries = guard.entries(key, environment.caller)
        finding = None
        if agent.guard and any(entry.is_mentioned() for entry in entries):
            finding = _examined(environment, key, agent.guard, entries)
        elif claude_plugin.is_enabled(key, environment.caller):
            finding = Finding("ok", "Connected by the plugin.")
        if finding:
            is_connected = True
            yield finding._replace(subject=key)
    if is_connected:
        return
    with suppress(Blocked):
        if environment.settings.alerts.budget.action == "stop":
            found = "A budget is set to stop, but no agent has the guard."
            yield Finding("warn", found, f"Run {_CONNECT}.")
            return
    yield Finding("skipped", f"Not connected. {_CONNECT} does that.")


def _examined(
    environment: Environment, agent: str, hooks: GuardHooks, entries: list[GuardHook]
) -> Finding | None:
    connect, home = f"`agentctx connect {agent} --guard`", environment.home
    try:
        launcher = next(filter(None, (entry.launcher() for entry in entries)), None)
        if not launcher:
            return None
        stale = [entry.label for entry in entries if entry.current() != entry.wanted(launcher)]
    except AgentctxError as error:
        found = str(error).partition(", so it was left alone")[0]
        return Finding("fail", f"{found}.", f"Correct it, then run {connect}.")
    repair = partial(_reconnect, entries, home)
    if trouble := programs.trouble(launcher, home):
        is_broken = trouble.status == "fail"
        return trouble._replace(remedy=f"Run {connect}.", repair=repair if is_broken else None)
    if stale:
        return Finding("warn", f"Missing or out of date: {', '.join(stale)}.", f"Run {connect}.")
    if hooks.off_switch and entries[0].is_turned_off():
        switch = ".".join(filter(None, hooks.off_switch[:2]))
        return Finding("warn", "All hooks are turned off.", f"See {switch} in {entries[0].path}.")
    changed_at = entries[0].path.stat().st_mtime * 1000
    if hooks.trust and all(n.seen_at < changed_at for n in Notes(home, agent).all().values()):
        return Finding("warn", "It has not run since its file changed.", hooks.trust)
    return Finding("ok", "Connected.")


def _reconnect(entries: list[GuardHook], home: str) -> str:
    launcher = spec.launcher(home)
    for entry in entries:
        entry.connect(launcher)
    return f"Pointed the guard in {entries[0].path} at {launcher[0]}."

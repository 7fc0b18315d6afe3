"""Every check, and running them so that none can stop another."""

import threading
from collections.abc import Callable, Collection
from typing import NamedTuple

from agentctx.api.doctor import CheckRow, Examination, Repair
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.folders import Folders
from agentctx.core.version import VERSION
from agentctx.operations.doctor import (
    agents,
    daemon,
    delivery,
    guard,
    helpers,
    repositories,
    storage,
    team,
    transcripts,
    watching,
)
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings, explained

REPAIR_SECONDS = 120


class Check(NamedTuple):
    run: Callable[[Environment], Findings]
    seconds: float = 30


# Causes come before their effects, which is also the order of repairs.
CHECKS = {
    "settings": Check(storage.settings),
    "permissions": Check(storage.permissions),
    "store": Check(storage.store, 120),
    "roots": Check(transcripts.roots),
    "formats": Check(transcripts.formats, 120),
    "totals": Check(transcripts.totals, 120),
    "prices": Check(transcripts.prices, 120),
    "service": Check(daemon.service),
    "daemon": Check(daemon.daemon),
    "service-roots": Check(daemon.service_roots),
    "watches": Check(watching.watches),
    "mcp": Check(agents.round_trip, 45),
    "agents": Check(agents.registrations, 60),
    "guard": Check(guard.guards, 60),
    "git": Check(repositories.git),
    "hooks": Check(repositories.hooks, 60),
    "context": Check(repositories.context),
    "notifications": Check(delivery.notifications, 90),
    "team": Check(team.team),
    "tokenizer": Check(helpers.tokenizer),
    "model": Check(helpers.model),
    "router": Check(helpers.router),
}


def examine(
    caller: Caller,
    folders: Folders,
    fix: bool = False,
    notify: bool = False,
    only: Collection[str] = (),
) -> Examination:
    if unknown := [id for id in only if id not in CHECKS]:
        raise UsageError(f"{unknown[0]!r} is not a check. Name any of {', '.join(CHECKS)}.")
    chosen = [id for id in CHECKS if id in only or not only]
    with Environment(caller, folders, notify) as environment:
        found: list[tuple[str, Finding]] = []
        repairs = []
        for id in chosen:
            findings = _findings(id, environment)
            found += [(id, each) for each in findings]
            for each in findings if fix else ():
                if each.repair:
                    repairs.append(_repair(id, each.subject, each.repair))
                    environment.clear_cache()
        if repairs:
            found = [(id, each) for id in chosen for each in _findings(id, environment)]
    return {
        "version": VERSION,
        "ok": all(each.status != "fail" for _, each in found),
        "checks": [_row(id, each) for id, each in found],
        "repairs": repairs,
    }


def _findings(id: str, environment: Environment) -> list[Finding]:
    found: list[Finding] = []
    run, seconds = CHECKS[id]
    match _within(seconds, lambda: found.extend(run(environment))):
        case None:
            return found
        case Blocked() as reason:
            last = Finding("skipped", str(reason))
        case TimeoutError():
            remedy = "Look for a disk or a network folder that hangs, then try again."
            last = Finding("fail", f"The check did not end within {seconds:g} s.", remedy)
        case AgentctxError() as error:
            last = explained("fail", str(error))
        case OSError() as error:
            last = Finding("fail", str(error), "Check the path, its permissions and free space.")
        case error:
            said = f"The check itself broke: {type(error).__name__}: {error}"
            last = Finding("fail", said, "This is a bug; please report it.")
    return [*found, last]


def _repair(id: str, subject: str, repair: Callable[[], str]) -> Repair:
    said: list[str] = []
    error = _within(REPAIR_SECONDS, lambda: said.append(repair()))
    what = said[0] if error is None else str(error)
    return {"id": id, "subject": subject, "done": error is None, "what": what}


def _within(seconds: float, work: Callable[[], object]) -> Exception | None:
    """Run the work, and return its error or a TimeoutError.

    A call that hangs in the kernel cannot be interrupted, so its thread is left behind.
    """
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            work()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    if thread.is_alive():
        return TimeoutError(f"It did not end within {seconds:g} s.")
    return errors[0] if errors else None


def _row(id: str, finding: Finding) -> CheckRow:
    return {
        "id": id,
        "subject": finding.subject,
        "status": finding.status,
        "found": finding.found,
        "remedy": finding.remedy or None,
        "fixable": finding.repair is not None,
    }

"""Checks that a digest or an alert would reach the user."""

import os
import shutil
from collections.abc import Callable
from datetime import UTC
from functools import partial

from agentctx.client import daemon_process
from agentctx.core import clock
from agentctx.core.errors import AgentctxError
from agentctx.operations.doctor.environment import Environment
from agentctx.operations.doctor.finding import Blocked, Finding, Findings
from agentctx.operations.spend.digest_delivery import COMMAND, DESKTOP
from agentctx.service import notify
from agentctx.service.spec import run_command

TITLE, BODY = "agentctx doctor", "This is a test. Digests and alerts arrive in the same way."


def notifications(environment: Environment) -> Findings:
    wishes = environment.settings.notify
    channels = {DESKTOP: _desktop} if wishes.desktop else {}
    channels |= {COMMAND: _command} if wishes.command else {}
    if not channels:
        raise Blocked("They are turned off under [notify].")
    for channel, check in channels.items():
        yield check(environment)._replace(subject=channel)
    for failure in environment.history.failed_deliveries:
        if failure.channel in channels:
            found = f"The digest of {clock.iso(failure.at, UTC)[:10]} failed: {failure.error}"
            remedy = "Mend that, then send one with `agentctx digest --send`."
            yield Finding("warn", found, remedy, subject=failure.channel)


def _desktop(environment: Environment) -> Finding:
    remedy = f"Start a notification server, such as dunst. {notify.NO_DESKTOP}"
    send = partial(notify.desktop, TITLE, BODY)
    if environment.notify and (error := _send_once(environment, DESKTOP, send)):
        return Finding("fail", error.removesuffix(f" {notify.NO_DESKTOP}"), remedy)
    if (
        silence := environment.daemon_view["silence"]
        if environment.daemon_view
        else notify.why_silent()
    ):
        if environment.daemon_view and not notify.why_silent():
            remedy = "This shell reaches the desktop. Run `agentctx daemon restart` in it."
        whose = "For the daemon: " if environment.daemon_view else ""
        return Finding("warn", whose + silence, remedy)
    sent = "A test was sent." if environment.notify else "It can be reached; --notify sends a test."
    return Finding("ok", sent)


def _command(environment: Environment) -> Finding:
    line, remedy = environment.settings.notify.command, "Correct `command` under [notify]."
    if isinstance(line, str):
        if (parsed := run_command("/bin/sh", "-n", "-c", line)).returncode:
            return Finding("fail", f"The shell cannot parse it: {parsed.stderr.strip()}", remedy)
    elif not shutil.which(
        _located(line[0], environment.home), path=daemon_process.search_path(environment.home)
    ):
        found = f"{line[0]} is not on the daemon's PATH, or not executable."
        return Finding("fail", found, "Give its full path in `command` under [notify].")
    if not environment.notify:
        return Finding("ok", "It was not run; --notify sends a test.")
    digest = environment.scratch() / "test.md"
    for path in (digest, digest.with_suffix(".html")):
        path.write_text(f"{BODY}\n")
    error = _send_once(environment, COMMAND, lambda: notify.command(line, digest, TITLE))
    return Finding("fail", error, remedy) if error else Finding("ok", "A test was sent.")


def _located(program: str, home: str) -> str:
    """Return the program's path as seen from the home folder, where the command runs."""
    return os.path.join(home, program) if "/" in program else program


def _send_once(environment: Environment, channel: str, send: Callable[[], None]) -> str:
    if channel not in environment.send_errors:
        try:
            send()
            environment.send_errors[channel] = ""
        except AgentctxError as error:
            environment.send_errors[channel] = str(error)
    return environment.send_errors[channel]

"""The process that reads transcripts, serves MCP and sends the digest."""

from typing import TYPE_CHECKING, Annotated, Literal

from agentctx.api.base import NoParams, Reply
from agentctx.api.schedule import STATUS, DaemonStatus, DaemonTrouble, Liveness
from agentctx.cli import options
from agentctx.cli.dispatch import perform
from agentctx.cli.fast_parser import Option
from agentctx.cli.output import confirm, present, warn
from agentctx.client import address, daemon_process
from agentctx.core import caller
from agentctx.core.errors import AgentctxError
from agentctx.core.text import safe
from agentctx.views import schedule

if TYPE_CHECKING:
    from agentctx.service.control import Control


def _control() -> "Control":
    from agentctx.core.folders import user_folders
    from agentctx.service.control import Control

    return Control(caller.current(), user_folders())


def _say(*lines: str) -> None:
    print(*map(safe, lines), sep="\n")


def install(dry_run: options.DryRun = False, yes: options.NoQuestions = False) -> None:
    """Start the daemon now and at every login."""
    from agentctx.core.folders import user_folders
    from agentctx.core.tokens import Tokenizer

    control = _control()
    plan = control.plan()
    if plan.reason:
        _say(f"There is no service manager here: {plan.reason}.")
    if dry_run:
        for path, data in plan.files.items():
            _say(f"Would write {path}:", "", *data.decode(errors="replace").splitlines(), "")
        how = f"through {plan.manager}" if plan.manager else "as a detached process"
        _say(f"Would start `{' '.join(plan.launcher)} daemon run` {how}.")
        return
    pid = control.install(plan)
    Tokenizer(caller.current(), user_folders()).fetch()
    if plan.manager:
        _say(*(f"Installed {path}" for path in plan.files))
        _say(f"The daemon is running under {plan.manager} (process {pid}), and starts at login.")
    else:
        _say(
            f"A detached daemon is running instead (process {pid}). After a reboot,",
            "`agentctx daemon start` starts it; a connected agent starts it too.",
        )
    _say(
        "Next:",
        "  agentctx connect all   let your agents ask it",
        "  agentctx audit         see where a repository's tokens go",
    )


def uninstall(
    purge: Annotated[bool, Option("--purge", help="Also delete the history and logs.")] = False,
    yes: options.Yes = False,
) -> None:
    """Stop the daemon and remove its service. The history stays."""
    control = _control()
    if purge and (history := control.history()):
        for path in history:
            warn(f"To delete: {path}")
        confirm("History whose transcripts are gone cannot be rebuilt. Delete it?", yes)
    removed = [f"Removed {path}" for path in control.uninstall()]
    _say(*removed or ["No service was installed."], "The daemon is stopped.")
    if purge:
        control.purge()
    _say(
        "The history is deleted." if purge else "The history is kept; --purge deletes it.",
        "`agentctx disconnect all` removes agentctx from your agents.",
    )


def start() -> None:
    """Start the daemon in the background, and wait until it answers."""
    print(f"The daemon is running (process {_control().start()}).")


def stop() -> None:
    """Stop the daemon. Commands and agents work without it."""
    pid = _control().stop()
    print(f"Stopped the daemon (process {pid})." if pid else "The daemon is not running.")


def restart() -> None:
    """Stop the daemon, and start it again."""
    _control().stop()
    start()


def run(
    under: Annotated[Literal["systemd", "launchd", "detached"] | None, Option(hidden=True)] = None,
) -> None:
    """Run the daemon in the foreground."""
    from agentctx.core import logs
    from agentctx.core.folders import user_folders

    if under in ("systemd", "launchd"):
        logs.take_errors(user_folders().startup_log)
    from agentctx.daemon import main

    raise SystemExit(main.run(caller.current(), under))


def status(as_json: options.Json = False) -> None:
    """Whether the daemon runs, how much is stored, and what is scheduled."""
    asking = caller.current()
    pid = daemon_process.pid(asking.home)
    answer = daemon_process.inquire(asking) if pid else None
    state: Liveness = {
        "running": pid is not None,
        "pid": pid,
        "socket": address.socket_path(asking.home),
        "under": answer["under"] if answer else None,
        "serves_caller": bool(answer and answer["accepted"]),
    }
    try:
        # Connecting to a socket that systemd holds would start the daemon.
        result = perform(STATUS if answer else STATUS._replace(runs="caller"), NoParams())
    except AgentctxError as error:
        trouble: DaemonTrouble = {**Reply(), **state, "requests": None, "error": str(error)}
        present(trouble, as_json, schedule.liveness)
        raise
    present(DaemonStatus(**state, **result), as_json, schedule.status)


def logs(
    lines: Annotated[int, Option("--lines", "-n", min=0, help="How many of the last lines.")] = 50,
    follow: Annotated[bool, Option("--follow", "-f", help="Keep showing new lines.")] = False,
) -> None:
    """Show the daemon's log."""
    from agentctx.core import logs
    from agentctx.core.folders import user_folders

    path = user_folders().log
    if not (path.exists() or follow):
        warn(f"There is no log yet at {path}. `agentctx daemon start` starts the daemon.")
    for line in logs.tail(path, lines, follow):
        print(safe(line), flush=True)


VERBS = [install, uninstall, start, stop, restart, status, logs, run]

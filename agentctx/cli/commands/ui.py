"""`agentctx ui`"""

import os
import signal
import sys
from contextlib import ExitStack

from agentctx.cli import dispatch, options
from agentctx.core import caller, extras
from agentctx.core.errors import AgentctxError, UsageError


def ui(
    days: options.Days = 30,
    everywhere: options.All = False,
    repo: options.Repo = None,
    agent: options.Agent = None,
    demo: options.Demo = False,
) -> None:
    """A live dashboard: the audit, sessions, fixes and the context layer."""
    if everywhere and repo is not None:
        raise UsageError("--all and --repo contradict each other. Give one of them.")
    extras.need("textual", "ui")
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise UsageError("The dashboard needs a terminal. Without one, use `agentctx audit`.")
    from agentctx.tui.app import Dashboard
    from agentctx.tui.filters import Filters
    from agentctx.tui.loader import Perform

    perform: Perform = dispatch.perform_quietly
    with ExitStack() as stack:
        if demo:
            from agentctx.operations import demo as demonstration

            everywhere = repo is None  # As in `audit --demo`.
            if repo is not None:
                demonstration.project(repo)
            perform = stack.enter_context(demonstration.staged(caller.current())).perform
        # As after Ctrl+C, the terminal is put back and the demo's home is deleted.
        for number in signal.SIGHUP, signal.SIGTERM:
            stack.callback(signal.signal, number, signal.SIG_DFL)
            signal.signal(number, lambda number, _: sys.exit(128 + number))
        app = Dashboard(perform, Filters(days, everywhere, repo, agent), demo)
        app.run()
    if app.return_code:
        raise AgentctxError(
            "The dashboard failed, as shown above. This is a bug; please report it."
        )

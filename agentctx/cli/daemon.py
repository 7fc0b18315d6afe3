"""`agentctx daemon ...`"""

import typer

from agentctx.cli import options
from agentctx.cli.dispatch import dispatch
from agentctx.cli.output import Result, show
from agentctx.client import address
from agentctx.core import caller
from agentctx.core.text import safe

app = typer.Typer(no_args_is_help=True, help="The process that reads transcripts as they land.")


@app.command()
def run() -> None:
    """Run the daemon in the foreground."""
    from agentctx.daemon import main

    main.run(caller.current())


@app.command()
def status(as_json: options.Json = False) -> None:
    """Whether the daemon runs, and how much is stored."""
    from agentctx.client import life

    home = caller.current().home
    pid = life.pid(home)
    state = {"running": pid is not None, "pid": pid, "socket": address.socket_path(home)}
    show(state | dispatch("stored"), as_json, _status)


@app.command()
def stop() -> None:
    """Stop the daemon. Commands work without it."""
    from agentctx.client import life

    pid = life.stop(caller.current().home)
    print(f"Stopped the daemon (process {pid})." if pid else "The daemon is not running.")


def _status(result: Result) -> None:
    if result["running"]:
        print(f"The daemon is running (process {result['pid']}).\nSocket: {safe(result['socket'])}")
    else:
        print("The daemon is not running. `agentctx daemon run` starts it.")
    print(f"Requests stored: {result['requests']:,}")

"""The table of verbs."""

from importlib import import_module
from typing import Annotated

import typer

from agentctx.core.version import VERSION

# Each is a function, or a group called `app`, in the module of its name.
VERBS = "audit usage whatif digest sources forget connect disconnect mcp daemon".split()


def build(wanted: str = "") -> typer.Typer:
    """If a verb is wanted, the others are left out: each takes time to import."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for verb in [wanted] if wanted in VERBS else VERBS:
        module = import_module(f"{__package__}.{verb}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=verb)
        else:
            app.command(cls=getattr(module, "Command", None))(getattr(module, verb))
    return app


def _version(asked: bool) -> None:
    if asked:
        print(f"agentctx {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """See what your coding agents' tokens bought. Start with `agentctx audit`, or add --demo."""

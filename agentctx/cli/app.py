"""The whole command line, for typer: help, error messages, and the less common forms."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperGroup

from agentctx.cli import help_pages, verbs
from agentctx.cli.fast_parser import Argument
from agentctx.core.version import VERSION


class _Root(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        help_pages.show()


def build(wanted: str = "") -> typer.Typer:
    """If a verb is wanted, the others are left out: each takes time to set up."""
    app = typer.Typer(
        cls=_Root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in [wanted] if wanted in verbs.NAMES else verbs.NAMES:
        module = verbs.module(name)
        if spoken := verbs.subverbs(module):
            group = typer.Typer(no_args_is_help=True, help=module.__doc__)
            for word, verb in spoken.items():
                group.command(word)(for_typer(verb))
            app.add_typer(group, name=name)
        else:
            app.command(name)(for_typer(getattr(module, verbs.spelling(name))))
    return app


def for_typer(verb: Callable[..., None]) -> Callable[..., None]:
    """The verb, with typer's options in place of ours."""

    def translated(parameter: inspect.Parameter) -> inspect.Parameter:
        kind, option = get_args(parameter.annotation)
        declare = typer.Argument if isinstance(option, Argument) else typer.Option
        option = declare(*option.names, **option.details)
        return parameter.replace(annotation=Annotated[kind, option])

    @wraps(verb)
    def command(**given: Any) -> None:
        verb(**given)

    signature = inspect.signature(verb)
    parameters = list(map(translated, signature.parameters.values()))
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(command)["__signature__"] = signature.replace(parameters=parameters)
    return command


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

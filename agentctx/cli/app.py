"""The whole command line, for typer: help, error messages, and the less common forms."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperCommand, TyperGroup

from agentctx.cli import declarations, help_pages, verbs
from agentctx.cli.fast_parser import Argument
from agentctx.core.version import VERSION


class _Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        if ctx.parent is None:
            return help_pages.show_overview()
        inner = {name: declarations.opening(each.callback) for name, each in self.commands.items()}
        return help_pages.show(f"{ctx.command_path} VERB", self.help or "", {"Verbs": inner})


class _Verb(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(each.label for each in self._declared() if not each.flags), "[OPTIONS]"]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        usage = " ".join([ctx.command_path, *self.collect_usage_pieces(ctx)])
        help_pages.show_verb(usage, self.help or "", self._declared())

    def _declared(self) -> list[declarations.Parameter]:
        assert self.callback
        return declarations.parameters(inspect.unwrap(self.callback))


def build(wanted: str = "") -> typer.Typer:
    """Return the typer app, with only the wanted verb if there is one: each takes time to add."""
    app = typer.Typer(
        cls=_Group,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in [wanted] if wanted in verbs.NAMES else verbs.NAMES:
        module = verbs.module(name)
        if subverbs := verbs.subverbs(module):
            group = typer.Typer(cls=_Group, no_args_is_help=True, help=module.__doc__)
            for word, verb in subverbs.items():
                group.command(word, cls=_Verb)(for_typer(verb))
            app.add_typer(group, name=name)
        else:
            app.command(name, cls=_Verb)(for_typer(getattr(module, verbs.spelling(name))))
    return app


def for_typer(verb: Callable[..., None]) -> Callable[..., None]:
    """Return a wrapper of the verb that declares typer's options in place of ours."""

    @wraps(verb)
    def command(**given: Any) -> None:
        verb(**given)

    parameters = list(map(_translated, inspect.signature(verb).parameters.values()))
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(command)["__signature__"] = inspect.Signature(parameters)
    return command


def _translated(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, option = get_args(parameter.annotation)
    declare = typer.Argument if isinstance(option, Argument) else typer.Option
    return parameter.replace(annotation=Annotated[kind, declare(*option.names, **option.details)])


def _version(asked: bool) -> None:
    if asked:
        print(f"agentctx {VERSION}")
        raise typer.Exit


def _root(version: bool = typer.Option(False, "--version", callback=_version)) -> None:
    """Declare the one option that comes before a verb."""

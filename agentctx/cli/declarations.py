"""What the verbs declare about themselves, for completion and for the reference."""

import inspect
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from agentctx.cli import verbs
from agentctx.cli.fast_parser import Argument


class Parameter(NamedTuple):
    flags: tuple[str, ...]  # An argument has none.
    metavar: str
    values: int  # How many words it takes.
    repeats: bool
    choices: tuple[str, ...]
    default: Any
    required: bool
    help: str
    hidden: bool


def parameters(verb: Callable[..., None]) -> list[Parameter]:
    return list(map(_parameter, inspect.signature(verb).parameters.values()))


def summary(name: str) -> str:
    """The first paragraph of a verb's help."""
    module = verbs.module(name)
    return opening(module if verbs.subverbs(module) else getattr(module, verbs.spelling(name)))


def opening(documented: object) -> str:
    return " ".join((documented.__doc__ or "").split("\n\n")[0].split())


def _parameter(given: inspect.Parameter) -> Parameter:
    kind, option = get_args(given.annotation)
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    flags = option.names or ("--" + given.name.replace("_", "-"),)
    required = given.default is given.empty
    return Parameter(
        flags=() if isinstance(option, Argument) else tuple("/".join(flags).split("/")),
        metavar=option.details.get("metavar", "N" if kind is int else given.name.upper()),
        values=len(get_args(kind)) if get_origin(kind) is tuple else int(kind is not bool),
        repeats=get_origin(kind) is list,
        choices=get_args(kind) if get_origin(kind) is Literal else (),
        default=None if required else given.default,
        required=required,
        help=option.details.get("help", ""),
        hidden=option.details.get("hidden", False),
    )

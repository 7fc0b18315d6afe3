"""What the verbs declare about themselves, for help, completion and the manual."""

import inspect
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from agentctx.cli import verbs
from agentctx.cli.fast_parser import unpack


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

    @property
    def label(self) -> str:
        """Return the parameter as help writes it, such as `--days N` or `[PATH]`."""
        if self.flags:
            return ", ".join(self.flags) + (f" {self.metavar}" if self.values else "")
        return self.metavar if self.required or "[" in self.metavar else f"[{self.metavar}]"

    @property
    def meaning(self) -> str:
        """Return the help text, followed by the choices and the default."""
        text = self.help
        if not all(choice in text for choice in self.choices):
            text += f" One of {', '.join(self.choices)}."
        if self.values and self.default not in (None, ""):
            text += f" Default: {self.default}."
        return f"{text} Required." if self.required and self.flags else text.strip()


def parameters(verb: Callable[..., None]) -> list[Parameter]:
    return list(map(_parameter, inspect.signature(verb).parameters.values()))


def summary(name: str) -> str:
    """Return the first paragraph of a verb's help."""
    module = verbs.module(name)
    return opening(module if verbs.subverbs(module) else getattr(module, verbs.spelling(name)))


def opening(documented: object) -> str:
    return " ".join((documented.__doc__ or "").split("\n\n")[0].split())


def _parameter(given: inspect.Parameter) -> Parameter:
    kind, option, flags = unpack(given.name, given.annotation)
    required = given.default is given.empty
    return Parameter(
        flags=flags,
        metavar=option.details.get("metavar", "N" if kind is int else given.name.upper()),
        values=len(get_args(kind)) if get_origin(kind) is tuple else int(kind is not bool),
        repeats=get_origin(kind) is list,
        choices=get_args(kind) if get_origin(kind) is Literal else (),
        default=None if required else given.default,
        required=required,
        help=option.details.get("help", ""),
        hidden=option.details.get("hidden", False),
    )

"""Reads a plain command line without typer, which takes longer to load than a query to answer.

Verbs declare their options once, with `Option`. A line that is not plainly right is left to typer,
which gets the same declarations from `app.py`, so every error message about usage is typer's.
"""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin


class Option:
    """Declares an option, with the arguments of `typer.Option`."""

    def __init__(self, *names: str, **details: Any) -> None:
        self.names, self.details = names, details


class Argument(Option):
    """Declares a positional argument, with the arguments of `typer.Argument`."""


def unpack(name: str, annotation: Any) -> tuple[Any, Option, tuple[str, ...]]:
    """Return a parameter's type without `| None`, its declaration, and its flags, if any."""
    kind, option = get_args(annotation)
    kind = get_args(kind)[0] if type(None) in get_args(kind) else kind
    flags = option.names or ("--" + name.replace("_", "-"),)
    return kind, option, () if isinstance(option, Argument) else flags


def parse(verb: Callable[..., None], args: list[str]) -> dict[str, Any] | None:
    """Return the verb's keyword arguments, or None to leave the line to typer."""
    declared: dict[str, tuple[str, Any, Option]] = {}
    positions = []
    parameters = [item for item in verb.__annotations__.items() if item[0] != "return"]
    for name, annotation in parameters:
        kind, option, flags = unpack(name, annotation)
        declared |= dict.fromkeys(flags, (name, kind, option))
        if not flags:
            positions.append((name, kind, option))

    given: dict[str, Any] = {}
    words = iter(args)
    for word in words:
        flag, equals, text = word.partition("=")
        if flag in declared and (flag.startswith("--") or not equals):
            name, kind, option = declared[flag]
            if kind is bool:
                given[name] = None if equals else True
            else:
                given[name] = _value(text if equals else next(words, ""), kind, option)
        elif positions:
            name, kind, option = positions.pop(0)
            given[name] = _value(word, kind, option)
        else:
            return None
        if given[name] is None:
            return None
    required = parameters[: len(parameters) - len(getattr(verb, "__defaults__", None) or ())]
    return given if all(name in given for name, _ in required) else None


def _value(text: str, kind: Any, option: Option) -> str | int | None:
    # A task may begin with the name of a flag, which typer would take for one.
    if not text or (text.startswith("-") and " " not in text):
        return None
    if kind is int and text.isascii() and text.isdigit() and len(text) < 10:
        return int(text) if int(text) >= option.details.get("min", 0) else None
    chosen = get_origin(kind) is Literal and text in get_args(kind)
    return text if chosen or kind is str else None

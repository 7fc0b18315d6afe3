"""Reads a plain command line without typer, which takes longer to load than a query to answer.

Verbs declare their options once, with `Option`. Whatever is not plainly right is left to typer,
which `app.py` gives the same declarations, so help and error messages are always its own.
"""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin


class Option:
    """Takes the arguments of `typer.Option`."""

    def __init__(self, *names: str, **details: Any) -> None:
        self.names, self.details = names, details


def parse(verb: Callable[..., None], args: list[str]) -> dict[str, Any] | None:
    """The verb's keyword arguments, or None to leave the line to typer."""
    declared: dict[str, tuple[str, Any, Option]] = {}
    for name, annotation in verb.__annotations__.items():
        if name == "return":
            continue
        kind, option = get_args(annotation)
        if not isinstance(option, Option):
            return None
        for flag in option.names or ["--" + name.replace("_", "-")]:
            declared[flag] = name, kind, option

    given: dict[str, Any] = {}
    words = iter(args)
    for word in words:
        flag, equals, text = word.partition("=")
        if flag not in declared or (equals and not flag.startswith("--")):
            return None
        name, kind, option = declared[flag]
        if kind is bool:
            given[name] = None if equals else True
        else:
            given[name] = _value(text if equals else next(words, ""), kind, option)
        if given[name] is None:
            return None
    return given


def _value(text: str, kind: Any, option: Option) -> str | int | None:
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if not text or text.startswith("-") or not text.isprintable():
        return None
    if kind is int and text.isascii() and text.isdigit() and len(text) < 10:
        return int(text) if int(text) >= option.details.get("min", 0) else None
    chosen = get_origin(kind) is Literal and text in get_args(kind)
    return text if chosen or kind is str else None

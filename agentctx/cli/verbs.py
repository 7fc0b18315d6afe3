"""The table of verbs. Each is a function in the module of its name, or that module's `VERBS`."""

from collections.abc import Callable
from importlib import import_module
from keyword import iskeyword
from types import ModuleType

NAMES = """audit ui usage whatif fix digest alerts sources forget team
    init task add continue sync status decide gotcha decisions gotchas benchmark hook
    read log search savings policy rig improve route handoff
    counterfactual
    models connect disconnect statusline mcp daemon doctor""".split()


def spelling(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name


def module(name: str) -> ModuleType:
    return import_module(f"{__package__}.{spelling(name)}")


def find(args: list[str]) -> tuple[Callable[..., None] | None, list[str], list[str]]:
    """The verb that a command line names, the words that name it, and its arguments."""
    if not args or args[0] not in NAMES:
        return None, [], args
    found = module(args[0])
    if hasattr(found, "VERBS"):
        spoken = [verb.__name__ for verb in found.VERBS]
        if hasattr(found, "DEFAULT") and args[1:] and args[1] not in spoken:
            args = [args[0], found.DEFAULT, *args[1:]]
        named = (verb for verb in found.VERBS if [verb.__name__] == args[1:2])
        return next(named, None), args[:2], args[2:]
    verb = getattr(found, spelling(args[0]))
    return verb, args[:1], getattr(found, "complete", list)(args[1:])

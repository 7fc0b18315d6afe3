"""The table of verbs. Each is a function in the module of its name, or that module's `VERBS`."""

from collections.abc import Callable
from importlib import import_module
from keyword import iskeyword
from types import ModuleType

# As `--help` shows them. The first group is for a newcomer, and stays at five.
GROUPS = {
    "Start here": "setup audit usage fix init",
    "Follow the spending": "limits whatif digest alerts statusline export team ui",
    "Give agents context": "task add continue sync status decide decisions gotcha gotchas hook",
    "Read and carry less": "read log search policy route handoff",
    "Measure what helps": "savings benchmark rig improve counterfactual",
    "Set up": "daemon connect disconnect mcp models config completion doctor sources store forget",
}
NAMES = " ".join(GROUPS.values()).split()


def spelling(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name


def module(name: str) -> ModuleType:
    return import_module(f"{__package__}.commands.{spelling(name)}")


def subverbs(found: ModuleType) -> dict[str, Callable[..., None]]:
    return {verb.__name__.removesuffix("_"): verb for verb in getattr(found, "VERBS", ())}


def find(args: list[str]) -> tuple[Callable[..., None] | None, list[str], list[str]]:
    """Return the verb that a command line names, the words that name it, and its arguments."""
    if not args or args[0] not in NAMES:
        return None, [], args
    found = module(args[0])
    rest = getattr(found, "complete", list)(args[1:])
    if not (spoken := subverbs(found)):
        return getattr(found, spelling(args[0])), args[:1], rest
    if hasattr(found, "DEFAULT") and rest and rest[0] not in spoken:
        rest = [found.DEFAULT, *rest]
    return spoken.get("".join(rest[:1])), [args[0], *rest[:1]], rest[1:]

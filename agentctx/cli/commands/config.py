"""Show every setting with its source, or change one."""

import re
from typing import Annotated

from agentctx.cli import options
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import conclude, present, warn
from agentctx.core import caller
from agentctx.core.errors import UsageError
from agentctx.core.folders import user_folders
from agentctx.views import config as views
from agentctx.views.blocks import Line

Shared = Annotated[
    bool,
    Option("--repo", "--project", "--shared", help="This repository's .ai-context/config.toml."),
]


def list_(as_json: options.Json = False) -> None:
    """Every setting, its value and its source. `agentctx config` alone does this."""
    from agentctx.operations.setup import config

    result = config.settings(caller.current(), user_folders())
    present(result, as_json, views.everything)
    conclude(result["problems"])


def get(
    key: Annotated[str, Argument(metavar="KEY", help="A setting, or a table such as alerts.")],
    as_json: options.Json = False,
) -> None:
    """Print one value. `agentctx config KEY` does the same."""
    from agentctx.operations.setup import config

    result = config.settings(caller.current(), user_folders(), key)
    is_one, row = "value" in result, result["settings"][0]
    present(result, as_json, views.bare_value if is_one else views.table)
    if is_one and not as_json:
        warn(f"{row['meaning']}. Source: {row['source']}.")
    conclude(result["problems"])


def set_(
    pairs: Annotated[
        list[str],
        Argument(metavar="KEY VALUE", help="One pair or several. Write a list as a,b."),
    ],
    shared: Shared = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Check a value and save it. `agentctx config KEY VALUE` does the same."""
    from agentctx.operations.setup import config

    if all("=" in word for word in pairs):
        pairs = [part for word in pairs for part in word.split("=", 1)]
    if len(pairs) % 2:
        raise UsageError("Give one value for each key, and quote a value that has spaces.")
    given = dict(zip(pairs[::2], pairs[1::2], strict=True))
    result = config.set_values(caller.current(), user_folders(), given, shared)
    present(result, as_json, views.saved)
    conclude(views.warnings(result))


def unset(
    keys: Annotated[list[str], Argument(metavar="KEY...", help="Settings, or whole tables.")],
    shared: Shared = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Remove a setting from the file."""
    from agentctx.operations.setup import config

    result = config.unset(caller.current(), user_folders(), keys, shared)
    present(result, as_json, views.removed)
    conclude(views.warnings(result))


def path(shared: Shared = False, as_json: options.Json = False) -> None:
    """Print the path of your settings file."""
    from agentctx.operations.setup import config

    result = config.location(caller.current(), user_folders(), shared)
    present(result, as_json, lambda found: [Line(found["file"])])


def _keys() -> dict[str, str]:
    from agentctx.core.setting_keys import ANY, every, spelt

    return {spelt(each.key): each.meaning for each in every() if ANY not in each.key}


def complete(args: list[str]) -> list[str]:
    """Return the arguments with their verb, which may be left out: the number of words tells it."""
    flags = [word for word in args if re.match(r"--|-[a-z]$", word)]
    words = [word for word in args if word not in flags]
    if words and words[0] in ("list", "get", "set", "unset", "path"):
        verb = words.pop(0)
    elif words:
        verb = "set" if words[1:] or "=" in words[0] else "get"
    else:
        return args if {"-h", "--help"} & {*args} else ["list", *args]
    # A value such as -1 is not an option.
    ending = ["--"] if any(word.startswith("-") for word in words) else []
    return [verb, *(flag for flag in flags if flag != "--"), *ending, *words]


VERBS = [list_, get, set_, unset, path]
SUGGESTIONS = {"KEY": _keys, "KEY VALUE": _keys}

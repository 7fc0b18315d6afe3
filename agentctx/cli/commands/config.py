"""Show every setting with its source, or change one."""

import json
import re
from typing import Annotated, Any

from agentctx.cli import options, output
from agentctx.cli.fast_parser import Argument, Option
from agentctx.cli.output import Result, warn
from agentctx.core import caller
from agentctx.core.errors import AgentctxError, UsageError
from agentctx.core.text import shown

Shared = Annotated[
    bool,
    Option("--repo", "--project", "--shared", help="This repository's .ai-context/config.toml."),
]


def _run(name: str, *given: Any) -> Result:
    """Not through `dispatch`, which opens the store and refuses settings that are not valid."""
    from agentctx.core.folders import user_folders
    from agentctx.operations.setup import config

    return dict(getattr(config, name)(caller.current(), user_folders(), *given))


def list_(as_json: options.Json = False) -> None:
    """Every setting, its value and its source. `agentctx config` alone does this."""

    def view(result: Result) -> None:
        _table(result["settings"])
        print("\n" + shown(f"User file: {result['files']['user']}"))
        if result["files"]["repository"]:
            print(shown(f"Repository: {result['files']['repository']}"))
        print("`agentctx config KEY` explains one, and `agentctx config KEY VALUE` sets it.")

    _show(_run("settings"), as_json, view)


def get(
    key: Annotated[str, Argument(metavar="KEY", help="A setting, or a table such as alerts.")],
    as_json: options.Json = False,
) -> None:
    """Print one value. `agentctx config KEY` does the same."""

    def view(result: Result) -> None:
        if "value" not in result:
            _table(result["settings"])
            return
        value = result["value"]
        print(shown(value if isinstance(value, str) else "" if value is None else _text(value)))
        warn(f"{result['meaning']}. Source: {result['source']}.")

    _show(_run("settings", key), as_json, view)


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
    if all("=" in word for word in pairs):
        pairs = [part for word in pairs for part in word.split("=", 1)]
    if len(pairs) % 2:
        raise UsageError("Give one value for each key, and quote a value that has spaces.")

    def view(result: Result) -> None:
        for row in result["settings"]:
            value = "" if row["key"] in result["overridden_by"] else f" = {_text(row['value'])}"
            print(shown(f"Set {row['key']}{value} in {result['file']}."))

    given = dict(zip(pairs[::2], pairs[1::2], strict=True))
    _show(_run("set_values", given, shared), as_json, view)


def unset(
    keys: Annotated[list[str], Argument(metavar="KEY...", help="Settings, or whole tables.")],
    shared: Shared = False,
    as_json: options.Json = False,
    yes: options.NoQuestions = False,
) -> None:
    """Remove a setting from the file."""

    def view(result: Result) -> None:
        done = "Removed {} from {}." if result["changed"] else "{} was not set in {}."
        print(shown(done.format(", ".join(result["keys"]), result["file"])))

    _show(_run("unset", keys, shared), as_json, view)


def path(shared: Shared = False, as_json: options.Json = False) -> None:
    """Print the path of your settings file."""
    result = _run("files")
    if not (file := result["files"]["repository" if shared else "user"]):
        raise AgentctxError("There is no .ai-context/ here. Run `agentctx init` in a repository.")
    output.show(result | {"file": file}, as_json, lambda _: print(shown(file)))


def _show(result: Result, as_json: bool, view: Any) -> None:
    output.show(result, as_json, view)
    for key, source in result.get("overridden_by", {}).items():
        warn(f"Here, {'the repository' if source == 'repository' else source} overrides {key}.")
    for problem in result["problems"]:
        warn(problem)


def _table(rows: list[Result]) -> None:
    """Long values are not cut: they push their source along."""
    lines = [("Setting", "Value", "Source")]
    lines += [(shown(row["key"]), shown(_text(row["value"])), row["source"]) for row in rows]
    first = min(40, max(len(line[0]) for line in lines))
    second = min(24, max(len(line[1]) for line in lines))
    for key, value, source in lines:
        print(f"{key:{first}}  {value:{second}}  {source}")


def _text(value: Any) -> str:
    return "-" if value is None else json.dumps(value, ensure_ascii=False)


def _keys() -> dict[str, str]:
    from agentctx.core.setting_keys import ANY, every, spelt

    return {spelt(each.key): each.meaning for each in every() if ANY not in each.key}


def complete(args: list[str]) -> list[str]:
    """The verb may be left out: it follows from the number of words."""
    flags = [word for word in args if re.match(r"--|-[a-z]$", word)]
    words = [word for word in args if word not in flags]
    if words and words[0] in ("list", "get", "set", "unset", "path"):
        verb = words.pop(0)
    elif words:
        verb = "set" if words[1:] or "=" in words[0] else "get"
    else:
        return args if {"-h", "--help"} & {*args} else ["list", *args]
    # A value such as -1 is not an option.
    ending = ["--"] * any(word.startswith("-") for word in words)
    return [verb, *(flag for flag in flags if flag != "--"), *ending, *words]


VERBS = [list_, get, set_, unset, path]
SUGGESTIONS = {"KEY": _keys, "KEY VALUE": _keys}

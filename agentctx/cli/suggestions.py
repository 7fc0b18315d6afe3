"""What may come next on a command line. The scripts in `completion.py` ask at each Tab.

The answer's first line is `files`, `folders` or `words`. Each further line is a word, a tab and
its meaning. Paths are left to the shell, which knows how to quote them.
"""

from collections.abc import Callable

from agentctx.cli import declarations, verbs
from agentctx.cli.declarations import Parameter

Words = dict[str, str]
HELP = {"--help": "Show the help."}
_FOLDERS = {"DIR", "FOLDER"}
_FILES = {"PATH", "FILE", "INPUT", "CORPUS", "POLICY", "A B"}


def answer(words: list[str]) -> None:
    """Print completions for the words after the program's name. The last may be empty."""
    *before, typed = words or [""]
    if typed.startswith("--") and "=" in typed:  # The scripts complete what follows the sign.
        flag, _, typed = typed.partition("=")
        before.append(flag)
    kind, offered = suggest(before, typed)
    print(kind, *(f"{w}\t{offered[w]}" for w in offered if w.startswith(typed)), sep="\n")


def suggest(before: list[str], typed: str) -> tuple[str, Words]:
    if not before and typed.startswith("-"):
        return "words", HELP | {"--version": "Show the version."}
    if not before:
        return "words", {n: declarations.summary(n) for n in verbs.NAMES if n.startswith(typed)}
    if before[0] not in verbs.NAMES:
        return "words", {}
    module = verbs.module(before[0])
    if (inner := verbs.subverbs(module)) and len(before) == 1 and not typed.startswith("-"):
        named = {name: declarations.opening(verb) for name, verb in inner.items()}
        if any(name.startswith(typed) for name in named):
            return "words", named
    verb, _, rest = verbs.find([*before, typed] if inner else before[:1])
    if verb is None:
        return "words", HELP
    wanted = _wanted(declarations.parameters(verb), rest[:-1] if inner else before[1:], typed)
    return _offers(verb, wanted, getattr(module, "SUGGESTIONS", {}))


def _wanted(declared: list[Parameter], given: list[str], typed: str) -> Parameter | None:
    """Return the option or argument whose value is being typed."""
    options = {flag: each for each in declared for flag in each.flags}
    arguments = [each for each in declared if not each.flags]
    pending: list[Parameter] = []
    for word in given:
        if pending and word not in options:
            pending.pop()
        elif word.startswith("-"):
            pending = [options[word]] * options[word].values if word in options else []
        elif arguments and not arguments[0].repeats:
            arguments.pop(0)
    return None if typed.startswith("-") else next(iter(pending + arguments), None)


def _offers(
    verb: Callable[..., None],
    wanted: Parameter | None,
    own: dict[str, Callable[[], Words]],
) -> tuple[str, Words]:
    if wanted is None:
        shown = [each for each in declarations.parameters(verb) if not each.hidden]
        flags = {flag: each.help for each in shown for flag in each.flags}
        return "words", {flag: flags[flag] for flag in flags if flag.startswith("--")} | HELP
    name = wanted.metavar.strip("[].")
    if wanted.choices:
        return "words", dict.fromkeys(wanted.choices, "")
    if name in own:
        return "words", own[name]()
    if name in _FOLDERS or {"--repo", "--project"} & {*wanted.flags}:
        return "folders", {}
    is_file = name in _FILES or {"--policy", "--about"} & {*wanted.flags}
    return "files" if is_file else "words", {}

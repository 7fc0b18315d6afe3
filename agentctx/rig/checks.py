"""Finds what a check's command runs, and what it only looks at, without evaluating it."""

import os
import re
from dataclasses import dataclass, field

_PYTHON = re.compile(r"python[\d.]*|\{python\}|pypy\d?")
_SHELL = re.compile(r"(?:ba|z|da)?sh")
_OTHER_INTERPRETERS = {"node", "ruby", "perl", "php"}
_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "jq"}
_VIEWERS = {"diff", "cmp", "test", "[", "[[", "cat", "head", "tail", "wc"}
_PREAMBLE = re.compile(r"\w+=.*|if|then|else|do|exec|env|time|timeout|\d+s?|[!{]")
_TAKES_A_VALUE = re.compile(r"-[WXr]|-[a-z]*o|--require|--import")


@dataclass
class Parts:
    scripts: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)  # As in `python -m`.
    programs: set[str] = field(default_factory=set)
    searched: set[str] = field(default_factory=set)
    viewed: set[str] = field(default_factory=set)  # Compared, printed, or named in inline code.
    given: set[str] = field(default_factory=set)  # To any other program.

    @property
    def is_python(self) -> bool:
        runs = any(_PYTHON.fullmatch(p) or p in ("pytest", "tox", "nox") for p in self.programs)
        return runs or any(script.endswith(".py") for script in self.scripts)


def parse_command(argv: list[str]) -> Parts:
    _add(parts := Parts(), argv)
    return parts


def parse_script(text: str) -> Parts:
    _add_shell(parts := Parts(), re.sub(r"(?m)^[ \t]*#.*", "", text))
    return parts


def _add_shell(parts: Parts, text: str) -> None:
    for command in re.split(r"[;&|\n()`]+", text):
        _add(parts, re.findall(r"""[^\s'",<>]+""", command))


def _add(parts: Parts, words: list[str]) -> None:
    start = next((n for n, word in enumerate(words) if not _PREAMBLE.fullmatch(word)), len(words))
    if not (words := words[start:]):
        return
    names = [os.path.basename(word) for word in words]
    if names[0] in _SEARCHERS | _VIEWERS:
        (parts.searched if names[0] in _SEARCHERS else parts.viewed).update(_paths(words[1:]))
        return
    parts.programs |= set(names)  # Any of them may be one, as in `uv run pytest`.
    for place, name in enumerate(names):
        if _PYTHON.fullmatch(name) or _SHELL.fullmatch(name) or name in _OTHER_INTERPRETERS:
            _add_interpreted(parts, name, words[place + 1 :])
            return
    if "/" in words[0] and not os.path.isabs(words[0]):
        parts.scripts |= _paths(words[:1])
    parts.given |= _paths(words)


def _add_interpreted(parts: Parts, interpreter: str, words: list[str]) -> None:
    is_shell, is_python = _SHELL.fullmatch(interpreter), _PYTHON.fullmatch(interpreter)
    for place, (before, word) in enumerate(zip(["", *words], words, strict=False)):
        if word.startswith("-") or _TAKES_A_VALUE.fullmatch(before):
            continue
        if is_shell and re.fullmatch(r"-[a-z]*c", before):
            _add_shell(parts, " ".join(words[place:]))
            return
        if not is_shell and re.fullmatch(r"-[A-Za-z]?[ce]", before):
            parts.viewed |= _paths(re.findall(r"[\w./-]+", " ".join(words[place:])))
            return
        if is_python and re.fullmatch(r"-[A-Za-z]*m", before):
            parts.modules.add(word)
        else:
            parts.scripts |= _paths([word])
        break
    parts.given |= _paths(words)


def _paths(words: list[str]) -> set[str]:
    return {os.path.normpath(word.partition("::")[0]) for word in words}

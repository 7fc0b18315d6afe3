"""Splits a shell command into pipelines of simple commands, without running or expanding it."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<gap>(?>[ \t\r]|\\\n)*+)(?:\#[^\n]*
    |(?P<redirect>\d*(?:>>|>&|<&|>\||<<<|<<-?|[<>](?!\())|&>>?)
    |(?P<operator>\|\||&&|\|&|[|;&\n()])
    |(?P<word>(?>[^\s|;&()<>'"\\`$]+|'[^']*'?|\\.|`[^`]*`?
        |"(?>[^"\\$]+|\\.|\$\((?>[^()]+|\([^()]*\))*+\)|\$)*+"?
        |[$<>]\((?>[^()]+|\([^()]*\))*+\)?|\$)++)
    |.?)""",
    re.X | re.S,
)
_QUOTED = re.compile(r"""'([^']*)'?|"((?>[^"\\]+|\\.)*+)"?|\\(.)""", re.S)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_TO_FILE = {">", ">>", "1>", "1>>", "&>", "&>>", ">|"}
_KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{", "}", "fi", "done"}
_WRAPPERS = {"sudo", "env", "time", "command", "exec", "nice", "nohup", "timeout", "builtin"}


class Simple(NamedTuple):
    """One program with its arguments and the files that it is redirected from and to."""

    program: str
    args: list[str]
    stdin: str
    stdout: str
    lead: tuple[str, ...] = ()  # Variables and wrappers, and last the program as it was written.


def pipelines(command: str) -> list[list[Simple]]:
    """Return the command's pipelines. A subshell's "(" and ")" come out as commands."""
    found: list[list[Simple]] = [[]]
    words: list[str] = []
    streams: dict[str, str] = {}
    redirect = ""
    for _, redirection, text, word in _TOKEN.findall(command + "\n"):
        if word:
            if "'" in word or '"' in word or "\\" in word:
                word = _QUOTED.sub(_unquote, word)
            if redirect:
                streams[redirect], redirect = word, ""
            else:
                words.append(word)
        elif redirection:
            redirect = ">" if redirection in _TO_FILE else redirection
        elif text:  # An operator.
            _finish(found[-1], words, streams)
            words, streams, redirect = [], {}, ""
            if text in "()":
                found.append([Simple(text, [], "", "")])
            if text not in ("|", "|&"):
                found.append([])
    _finish(found[-1], words, streams)  # An unclosed quote swallows the final newline.
    return [pipeline for pipeline in found if pipeline]


def token_at(command: str, start: int) -> tuple[str, str | None, str]:
    """Return the blanks at `start`, and the kind and the text of the token after them.

    The kind is "word", "redirect" or "operator", and anything else for a comment or the end.
    """
    found = _TOKEN.match(command, start)
    assert found
    return found["gap"], found.lastgroup, command[found.end("gap") : found.end()]


def unquoted(word: str) -> str:
    """Return a word as the program gets it, but for variables and substitutions."""
    is_plain = not ("'" in word or '"' in word or "\\" in word)
    return word if is_plain else _QUOTED.sub(_unquote, word)


def leads(word: str, wrapped: bool) -> bool:
    """Return whether a word precedes the program: a keyword, variable, wrapper or option."""
    if wrapped and (word[:1] == "-" or word[:1].isdigit()):
        return True  # The wrapper's own option, or timeout's duration.
    return word in _WRAPPERS or word in _KEYWORDS or ("=" in word and bool(_ASSIGNMENT.match(word)))


def _unquote(match: re.Match[str]) -> str:
    if match[2] is not None:
        return re.sub(r'\\(["\\$`])', r"\1", match[2])
    return match[1] or match[3] or ""


def _finish(pipeline: list[Simple], words: list[str], streams: dict[str, str]) -> None:
    wrapped = False
    for index, word in enumerate(words):
        wrapped = wrapped or word in _WRAPPERS
        if not leads(word, wrapped):
            program, args = word.rpartition("/")[2], words[index + 1 :]
            stdin, stdout = streams.get("<", ""), streams.get(">", "")
            pipeline.append(Simple(program, args, stdin, stdout, tuple(words[: index + 1])))
            return

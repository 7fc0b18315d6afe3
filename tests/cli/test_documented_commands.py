"""Each `agentctx ...` in the manual names a verb, options and choices that exist."""

import re
import shlex
from pathlib import Path

import pytest

from agentctx.cli import declarations, verbs

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
_COMMAND = re.compile(
    r"(?:^(?:\$ )?|[|&(] *|\b[A-Z_]+=\S+ )(?:agentctx|scripts/run) ([^#\n]+)", re.M
)
_PLACEHOLDER = re.compile(r"[A-Z][A-Z_,-]*(?:\.\.\.|…)?|\.\.\.|…")


def command_lines(page):
    code = [body.replace("\\\n", " ") for kind, body in _FENCE.findall(page) if kind == "sh"]
    code += [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", _FENCE.sub("", page))]
    code = [re.sub(r'"\$\((.*)\)"', r"&& \1", text) for text in code]
    return [found for text in code for found in _COMMAND.findall(text)]


def words_of(line):
    """Up to a pipe or a redirection. A synopsis loses its brackets and its alternatives."""
    line = re.sub(r"(?<=\w)(?:\\?\|[\w-]+)+|[][]", "", line)
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, words = True, []
    for word in lexer:
        if word[:1] in tuple("|&;<>)"):
            break
        words.append(word)
    return words


def mistake(line):
    words = words_of(line)
    if words[0] in ("--help", "--version") or _PLACEHOLDER.fullmatch(words[0]):
        return None
    verb, names, rest = verbs.find(words)
    if verb is None:  # Prose may name a group alone.
        is_group = len(names) == 1 or (names and _PLACEHOLDER.fullmatch(names[1]))
        return None if is_group or names[1:] == ["--help"] else "no such verb"
    declared = declarations.parameters(verb)
    flags = {flag: each for each in declared for flag in each.flags}
    places = [each for each in declared if not each.flags]
    while rest:
        word = rest.pop(0)
        if word == "--help":
            continue
        if re.match(r"--?[a-z]", word):
            if (taker := flags.get(word.partition("=")[0])) is None:
                return f"no option {word}"
            values = word.split("=")[1:2] or rest[: taker.values]
            del rest[: 0 if "=" in word else taker.values]
        elif places:
            taker, values = places[0] if places[0].repeats else places.pop(0), [word]
        else:
            return f"no place for {word}"
        for value in values:
            if taker.choices and value not in taker.choices and not _PLACEHOLDER.fullmatch(value):
                return f"no choice {value}"
    return None


def test_every_command_line_in_the_manual_parses():
    lines = [(page.name, line) for page in PAGES for line in command_lines(page.read_text("utf-8"))]
    assert len(lines) > 200
    assert [(*each, why) for each in lines if (why := mistake(each[1]))] == []


@pytest.mark.parametrize(
    ("page", "why"),
    [
        ("Run `agentctx adit`.", "no such verb"),
        ("Run `agentctx daemon\nreload`.", "no such verb"),
        ("| `agentctx audit [--weeks N]` |", "no option --weeks"),
        ("```sh\ntrue | agentctx sync now  # Why\n```", "no place for now"),
        ("```sh\nTZ=UTC agentctx export --format xml > out\n```", "no choice xml"),
    ],
)
def test_a_wrong_line_is_noticed(page, why):
    assert list(map(mistake, command_lines(page))) == [why]

"""Takes a task or a question apart into what can be looked for in code."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from math import log
from typing import NamedTuple

from agentctx.reading import words

LONGEST = 20_000  # Characters that are looked at: the start, and the end, where tracebacks are.
TITLE = 2.0  # Added to the weight of a term in the first line.
PLAIN = 0.25  # What a name counts for if it could be an ordinary word.

# Words that reports are written in. Code seldom has them, so they would pass for keywords.
_FILLER = frozenset(
    words.terms(
        """fix bug issue problem please correct incorrect properly wrong broken instead description
        reproduce steps expected actual behavior behaviour thanks hello happy glad attention ticket
        feature think believe seems like really maybe perhaps probably currently however though
        something anything anyone someone know want wish nice good great better sure noticed
        happen occur example following above below screenshot doesn didn isn wasn shouldn couldn
        wouldn aren won ve ll able still even already again now since well much many way thing
        yes yeah yep yup ok okay sorry hey hi hmm oh ah btw lgtm actually curious guess thought
        sounds fine cool nope gonna wanna pls ahead"""
    )
)
# Words for the work itself. They are looked for like any other, as some code is about commits or
# comments, but a task that has no other words does not say where its code is.
_ABOUT_THE_WORK = frozenset(
    words.terms(
        """address apply approach branch change check ci clean cleanup code comment commit continue
        diff done error everything explain faster feedback file finding finish first follow give go
        going help idea implement investigate keep last latest left lint look main merge need new
        next nit off one open option pass phase pick plan point pr previous proceed pull push ready
        rebase refactor remaining repo request rest revert review reviewer right run said same
        second see ship simplify start step stuff suggestion summarize take task tell test today
        todo try two typo uncommitted undo update wait yesterday"""
    )
)
# Verbs that a task's first line has whatever it is about.
COMMON_VERBS = frozenset(
    words.terms("add allow avoid change ensure handle improve make prevent support use work fail")
)
_PREFIXES = ("on", "is", "to", "has", "from", "as", "no", "before", "after")
_SETUP_COMMAND = (
    r"(?:git (?:clone|checkout)|cd|(?:pip3?|npm|apt(?:-get)?|yarn|brew) (?:install|add|update))"
)
# The part of a path that says where a package is installed.
_INSTALLED = re.compile(
    r"(?<![^\s\"'(])[^\s\"'(]{0,300}?(?:(?:site|dist)-packages|node_modules)[/\\]"
)
_LINK = re.compile(r"\bhttps?://[^\s/]+")
# What issue templates add: hints, headings, and tables of versions.
_BOILERPLATE = re.compile(
    r"<!--.{0,2000}?-->|</?(?:details|summary|img)\b[^>\n]{0,300}>"
    r"|^[ \t*-]{0,8}[\w .()-]{1,30}(?::|==)[ \t]{0,20}(?:v?\d+\.\d[^\n]{0,100}|None)[ \t\r]*$"
    r"|^(?:#{2,6} [^\n]{1,60}|\*\*[^*\n]{1,40}\*\*:?)[ \t\r]*$"
    rf"|^[ \t$]{{0,8}}(?:RUN |sudo )?{_SETUP_COMMAND} [^\n]*",
    re.M | re.S,
)
_DOTTED = re.compile(r"(?<![\w$])[^\W\d]\w*(?:(?:\.|::|#|->)[^\W\d]\w*)*")
_CODE = re.compile(r"`([^`\n]{1,200})`")
_PATH = re.compile(r"(?<![\w@./\\-])[\w@./\\-]{1,300}")
_PYTHON_FRAME = re.compile(r'File "([^"\n]{1,400})", line (\d{1,7})(?:, in (\w+))?')
_FRAME = re.compile(
    r"(?:\bat (?:async |new )?([\w$.<>]{1,200}) ?\()?(?<![\w@./\\-])([\w@./\\-]{1,300}\.[a-z]{1,6})"
    r"(?::line |:|\(|#L| on line )(\d{1,7})"
)


class Frame(NamedTuple):
    path: str
    line: int
    function: str


@dataclass(frozen=True)
class Question:
    title: str
    terms: dict[str, float]
    names: dict[str, float]  # What may be defined somewhere: "consume_value", "Option.name".
    paths: dict[str, float]  # What may be a file or a module.
    numbers: list[str]  # Of its first line, such as a port or a version. Terms leave them out.
    frames: list[Frame]  # Of tracebacks, the innermost first.
    phrases: list[set[str]]  # Of each line. Any may be part of a message that stands in the code.
    subject: set[str]  # The terms that may say where in the code to look.


def abridged(text: str) -> str:
    if len(text := text.strip()) <= LONGEST:
        return text
    return f"{text[: LONGEST // 2]}\n{text[1 - LONGEST // 2 :]}"


def parse(text: str) -> Question:
    text = abridged(text)
    title, _, body = _LINK.sub(" ", text).partition("\n")
    text = f"{title}\n{_BOILERPLATE.sub(' ', body)}"
    if not _subject(title):  # "Can you look at this:" only leads up to what the task is about.
        lines = text.split("\n")
        text = "\n".join(dropwhile(lambda line: not _subject(line), lines)) or text
        title = text.partition("\n")[0]
    return Question(
        title,
        _terms(text, title),
        _names(text, title),
        _paths(text, title),
        re.findall(r"(?<![\w.])v?(\d+(?:[.-]\d+)+|\d{2,})\b", title)[:5],
        _frames(text),
        [found for line in text.split("\n") if (found := words.phrases(line, pairs=True))],
        _subject(text),
    )


def topics(text: str) -> set[str]:
    """Return the terms that say what a sentence is about."""
    return {term for term in words.terms(text) if len(term) > 2} - _FILLER - COMMON_VERBS


def _subject(text: str) -> set[str]:
    return set(words.terms(text)) - _FILLER - COMMON_VERBS - _ABOUT_THE_WORK


def _terms(text: str, title: str) -> dict[str, float]:
    weights = {
        term: 1 + log(count)
        for term, count in Counter(words.terms(_INSTALLED.sub("", text))).items()
    }
    for term in set(words.terms(title)) & weights.keys() - COMMON_VERBS:
        weights[term] += TITLE
    # "empty host" may be spelt emptyHost or empty_host.
    for pair in pairwise(words.identifiers(title)):
        first, second = (word.lower() for word in pair)
        if second not in words.STOPS and (first not in words.STOPS or first in _PREFIXES):
            weights.setdefault(words.joined(*pair), TITLE)
    return {term: weight for term, weight in weights.items() if term not in _FILLER} or weights


def _names(text: str, title: str) -> dict[str, float]:
    quoted = set(_DOTTED.findall(" ".join(_CODE.findall(text))))
    found: dict[str, float] = {}
    for match in _DOTTED.finditer(text):
        parts = re.split(r"\.|::|#|->", match[0])
        marked = len(parts) > 1 or match[0] in quoted or text.startswith("(", match.end())
        prominence = 1.0 if match.start() < len(title) else 0.4
        for name in (*parts, *map(".".join, pairwise(parts))):
            is_code = marked or "_" in name or (name[1:] != name[1:].lower() and not name.isupper())
            if is_code or (len(name) > 2 and name.lower() not in words.STOPS):
                weight = prominence * (1.0 if is_code else PLAIN)
                found[name] = max(found.get(name, 0), weight)
    return found


def _paths(text: str, title: str) -> dict[str, float]:
    found: dict[str, float] = {}
    for match in _PATH.finditer(_PYTHON_FRAME.sub("", text)):
        path = match[0].replace("\\", "/").rstrip("./-")
        if "." in path or "/" in path or path.endswith("file"):
            # Agents take @path as "read this file", wherever it stands.
            found.setdefault(path, 1.0 if match.start() < len(title) or path[0] == "@" else 0.25)
    return found


def _frames(text: str) -> list[Frame]:
    """Return traceback frames, innermost first. Python prints that one last, others first."""
    found = _PYTHON_FRAME.findall(text)[::-1]
    found += [(path, line, function) for function, path, line in _FRAME.findall(text)]
    return [
        Frame(path.replace("\\", "/"), int(line), function.rpartition(".")[2])
        for path, line, function in dict.fromkeys(found)
    ][:100]

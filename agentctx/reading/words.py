"""The terms that text is matched by: stems of words, and of the parts of identifiers."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import reduce
from operator import iadd

from Stemmer import Stemmer

LONGEST = 60  # Anything longer is data.
REMEMBERED = 60_000

IDENTIFIER = re.compile(r"[^\W\d]\w*")
_SPACED = re.sub(rb"\W", b" ", bytes(range(256)))
_PART = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
_RUN = re.compile(r"(?<![\w%{\\])[A-Za-z]{2,30}(?:[ \xa0]{1,3}[A-Za-z]{1,30})+\b")
_ESCAPE = re.compile(r"\\(?:(?:x1[bB]|u001[bB]|033|e)\[[\d;]*m|x\w\w|u\w{4}|[nrt])")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
STOPS = frozenset(
    """a about after all also am an and any are as at be because been before being but by can could
    did do does doing don for from had has have he her here his how i if in into is it its just me
    more most my no nor not of on only or other our out over she should so some such than that the
    their them then there these they this those to too under until up us very was we were what when
    where which while who why will with would you your self cls def return const let var none null
    true false else""".split()
)

_stem = Stemmer("english", 0).stemWord


class _Remembered(dict[str, tuple[str, ...]]):
    """A function's results, in a plain lookup, as a cold index makes millions of them."""

    def __init__(self, function: Callable[[str], tuple[str, ...]]) -> None:
        self._function = function

    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) > REMEMBERED:
            self.clear()
        self[word] = found = self._function(word)
        return found


def _split(identifier: str) -> tuple[str, ...]:
    if not identifier.isascii():
        runs = _UNSPACED.findall(identifier)
        pairs = [run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1))]
        bare = unicodedata.normalize("NFD", _UNSPACED.sub("_", identifier))
        identifier = "".join(char for char in bare if not unicodedata.combining(char))
        if not identifier.isascii():
            return (*pairs, *(word for word in identifier.lower().split("_") if word))
        return (*pairs, *_split(identifier))
    if len(identifier) > LONGEST:
        return ()
    parts, whole = _PART.findall(identifier), identifier.replace("_", "")
    return sum(map(_term_of_part, parts), ()) + (() if [whole] == parts else _term(whole))


def _term(word: str) -> tuple[str, ...]:
    """Return the word's term, or none if the word says nothing."""
    word = word.lower()
    return (_stem(word),) if len(word) > 1 and word not in STOPS else ()


_term_of_part = _Remembered(_term).__getitem__
_terms_of = _Remembered(lambda word: _split(word.lstrip(string.digits))).__getitem__


def terms(text: str) -> list[str]:
    """Return the terms: `emptyHost` and `empty_host` both give empti, host and emptyhost."""
    # Several times as quick as the pattern.
    found = (
        text.encode().translate(_SPACED).decode().split() if text.isascii() else identifiers(text)
    )
    return reduce(iadd, map(_terms_of, found), [])


def phrases(text: str, pairs: bool = False) -> set[str]:
    """Return runs of three words, by which a message is matched whatever values fill it in."""
    found = set()
    for run in map(str.split, _RUN.findall(_ESCAPE.sub("\n", text))):
        telling = [word.lower() not in STOPS for word in run]
        for length in (2, 3) if pairs or len(run) == 2 else (3,):
            for at in range(len(run) - length + 1):
                if sum(telling[at : at + length]) > 1:
                    found.add(" ".join(run[at : at + length]))
    return found


def identifiers(text: str) -> list[str]:
    return IDENTIFIER.findall(text if text.isascii() else unicodedata.normalize("NFC", text))


def joined(*words: str) -> str:
    """Return the term of an identifier made of these words."""
    return str(_stem("".join(words).replace("_", "").lower()))

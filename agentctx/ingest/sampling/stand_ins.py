"""What stands in a sample for a name or a text. It has the same length, and says nothing else."""

import re
import secrets
from collections import Counter

from agentctx.ingest.sampling import vocabulary
from agentctx.ingest.sources.sampled import Kept

_LETTERS = "bcdfghjklmnpqrstvwz"  # No words can be made of these.
_WORD = re.compile(r"[^ -/:-@\[-`{-~]+")  # All but ASCII's punctuation.
_UNIQUE = 12  # A word this long may be an id, which another sample must not have too.
_SORTED = 16  # And one this long keeps no capitals, so that ids sort as they first appeared.
_PHRASES = (
    r"^\*\*\* (?:(?:Begin|End) Patch|(?:(?:Add|Update|Delete) File|Move to): *([^\r\n]+))",
    r"\b[Ee]xit [Cc]ode:? -?\d{1,3}\b",
    r"</?(?P<tag>[a-z]+(?:[_-][a-z]+)+)>",
)


class Words:
    """A word gets the next free stand-in when it first appears, so no guess can be tested."""

    def __init__(self) -> None:
        self._words: dict[tuple[int, str], str] = {}
        self._used: Counter[tuple[int, str]] = Counter()
        self._salt = "".join(secrets.choice(_LETTERS) for _ in range(6))

    def word(self, word: str) -> str:
        """Return one word for any text, and always the same one."""
        if len(word) < 2 and word.isascii():
            return word
        if (key := (len(word), word.lower())) not in self._words:
            while (new := self._next(word)) == key[1]:
                pass
            self._words[key] = new
        new = self._words[key]
        if word.islower() or len(word) >= _SORTED or len(word) != len(new):
            return new
        return "".join(n.upper() if w.isupper() else n for n, w in zip(new, word, strict=True))

    def _next(self, word: str) -> str:
        alphabet = "0123456789" if word.isascii() and word.isdigit() else _LETTERS
        number, digits = self._used[len(word), alphabet], ""
        self._used[len(word), alphabet] += 1
        while number:
            number, digit = divmod(number, len(alphabet))
            digits = alphabet[digit] + digits
        start = self._salt if len(word) >= _UNIQUE and alphabet is _LETTERS else ""
        return start + digits.rjust(len(word) - len(start), alphabet[0])


class StandIns:
    def __init__(self, kept: Kept, words: Words) -> None:
        self.word = words.word
        prefixes = sorted(map(re.escape, ["mcp", *kept.prefixes.split()]), key=len, reverse=True)
        self._prefix = re.compile(rf"(?:{'|'.join(prefixes)})(?:[-_:]|\Z)")
        self._phrase = re.compile("|".join([*_PHRASES, *kept.phrases]), re.M)

    def path(self, path: str) -> str:
        """Return a path word for word, so that it still lies in its folder and matches its slug."""
        return _WORD.sub(lambda found: self.word(found[0]), path)

    def id(self, id: str) -> str:
        """Return an id as a path, but with the word by which its agent begins such ids."""
        prefix = found[0] if (found := self._prefix.match(id)) else ""
        return prefix + self.path(id[len(prefix) :])

    def text(self, text: str) -> str:
        """Return a text with all but its line ends and the agent's own phrases crossed out.

        To replace it word for word would be a cipher, which is easy to break.
        """
        pieces, done = [], 0
        for found in self._phrase.finditer(text):
            if found["tag"] and not vocabulary.is_of_format(found["tag"]):
                continue
            pieces.append(_crossed_out(text[done : found.start()]))
            done = found.start()
            if found.lastindex and not found["tag"]:
                start, end = found.span(found.lastindex)
                pieces += text[done:start], self.path(text[start:end])
                done = end
            pieces.append(text[done : found.end()])
            done = found.end()
        return "".join(pieces) + _crossed_out(text[done:])


def _crossed_out(text: str) -> str:
    """Return the text as x's. A space at either end stays, as it sets a phrase apart."""
    inner = text.strip(" ")
    start = text.index(inner) if inner else len(text)
    lines = "\n".join("x" * len(line) for line in inner.split("\n"))
    return text[:start] + lines + text[start + len(inner) :]

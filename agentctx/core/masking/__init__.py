"""Hides the secrets in any text: prose, commands, source code and tool output.

A secret is known by its shape, by its place in a command or a header, or by the name that it is
given. Everything else stays as it is, as most sentences with "key" in them hold none.
After a change that masks more, raise `VERSION` in `store/remasking`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from agentctx.core.masking import names, places, shapes

MASK = "***"
SHORTEST = 8  # Characters of a secret that is also looked for away from its name.

_WORD = re.compile(rf"\S{{{SHORTEST},}}")


def masked(text: str) -> str:
    """Return the whole text, with `***` in place of each secret."""
    return masked_together([text])[0] if secret_spans(text) else text


def masked_together(texts: Sequence[str]) -> list[str]:
    """Mask the parts of one conversation, in order.

    A secret that one part gives away is also masked where it comes again without its name.
    """
    known: set[str] = set()
    hidden = []
    for text in texts:
        spans = secret_spans(text)
        known.update(word for start, end in spans for word in text[start:end].split())
        hidden.append(_without(text, spans) if spans else text)
    for question, answer in pairwise(texts):
        seam = question.rstrip()[-200:] + "\n" + answer.lstrip().partition("\n")[0]
        known.update(seam[start:end] for start, end in names.below_a_name(seam))
    # One that could be a word would take that word out of every sentence.
    known = {word for word in known if len(word) >= SHORTEST and shapes.is_odd(word)}
    return _without_repeats(hidden, known) if known else hidden


def secret_spans(text: str) -> list[shapes.Span]:
    """Return where each secret starts and ends, in order. Spans may overlap."""
    lowered = text.encode("ascii", "replace").lower().decode()  # Unlike lower(), keeps the length.
    return sorted([*shapes.spans(text), *places.spans(text, lowered), *names.spans(text, lowered)])


def _without(text: str, spans: Iterable[shapes.Span]) -> str:
    pieces, done = list[str](), 0
    for start, end in spans:
        if start > done or not pieces:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _without_repeats(texts: list[str], known: set[str]) -> list[str]:
    """Mask the known secrets. They are looked up by their start, as there may be thousands."""
    by_start = defaultdict(list)
    for secret in known:
        by_start[secret[:SHORTEST]].append(secret)

    @cache
    def cleared(word: str) -> str:
        starts = (word[n : n + SHORTEST] for n in range(len(word) - SHORTEST + 1))
        inside = {secret for start in starts for secret in by_start.get(start, ())}
        for secret in sorted(inside, key=lambda each: (-len(each), each)):
            word = word.replace(secret, MASK)
        return word

    return [_WORD.sub(lambda found: cleared(found[0]), text) for text in texts]

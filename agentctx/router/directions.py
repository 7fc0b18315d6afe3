"""What the user said, in pieces that can be kept or left out, and never reworded."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from agentctx.core.conversation import Entry
from agentctx.core.formats import plural
from agentctx.core.text import fenced

WHOLE = 600  # Characters of a message, or of a line in a longer one, that are never divided.

_HEADING = "What the user said (verbatim, oldest first)"
_DELEGATED = (
    "What this subagent was asked (verbatim, oldest first; by its parent agent, and before a fork "
    "by the user)"
)
_ANSWER = " (the user's answer or approval; the question or plan in it is the agent's)"
_RULE = re.compile(
    r"\b(?:never|always|must(?:n['\u2019]?t)?|do not|don['\u2019]?t(?! (?:know|think|see|under))"
    r"|should(?: not|n['\u2019]?t)|avoid|make sure|ensure|only|from now on|no longer|instead of"
    r"|remember|important|forbidden|not allowed|prefer|without asking|stop \w+ing"
    r"|leave \S+ (?:alone|as))\b|(?:^|[.!] )(?:no|use|keep) \w",
    re.I,
)
# A long message is often a pasted report, in which "only" or "never tested" commands nothing.
_PLAIN_RULE = re.compile(
    r"\b(?:must(?:n['\u2019]?t)?|do not|don['\u2019]?t|should(?: not|n['\u2019]?t)|make sure|always"
    r"|never(?! \w+(?:[^e]ed|[^su]s)\b)|from now on|without asking|forbidden|not allowed)\b"
    r"|(?:^\W*|[.!:] )(?:avoid|only|ensure|important|remember|no|use|keep|leave)\b",
    re.I,
)
_HOUSEKEEPING = re.compile(
    r"/?(?:exit|quit)|/(?:clear|compact|cost|context|status|resume|login|model|copy|effort|usage)"
)
# A line, with those that continue its sentence: text is often wrapped by hand.
_LINE = re.compile(r"[^\n]+(?:(?<![.!?])\n[ ]{0,4}[a-z][^\n]*){0,5}\n*|\n+")
_SENTENCE = re.compile(r".+?(?:[.!?]\s+|\n+|\Z)", re.S)


class Piece(NamedTuple):
    message: int
    place: int
    text: str
    rule: bool


class Directions:
    def __init__(self, entries: list[Entry], assents: Collection[int] = ()) -> None:
        """`assents` has the places of messages that answer the reply before them."""
        texts = {
            n: e.text.strip() for n, e in enumerate(entries) if e.kind in ("typed", "approval")
        }
        spoken = [n for n, text in texts.items() if text and not _HOUSEKEEPING.fullmatch(text)]
        # Said again, it overrides what was said in between, so the latest copy is the one kept.
        # But each "yes" accepts something else.
        kept = {*{texts[n]: n for n in spoken}.values(), *spoken[:1], *assents}
        self.places = [n for n in spoken if n in kept]  # Of each message, among the entries.
        said = [entries[n] for n in self.places]
        self.heading = _DELEGATED if any(entry.delegated for entry in said) else _HEADING
        self._answers = [entry.kind == "approval" for entry in said]
        self.messages = [
            [
                Piece(number, place, part, bool(_rule(entry).search(part)))
                for place, part in enumerate(_parts(entry.text.strip()))
            ]
            for number, entry in enumerate(said)
        ]

    def essential(self) -> list[Piece]:
        """Return the start of the first and last message, then the short ones with rules."""
        ends = [message[0] for message in self.messages[:1] + self.messages[1:][-1:]]
        rules = [first for first, *rest in self.messages[::-1] if first.rule and not rest]
        return list(dict.fromkeys(ends + rules))

    def by_priority(self) -> list[list[Piece]]:
        """Return the first message, then the latest back. Long pastes follow all short ones."""
        ordered = self.messages[:1] + self.messages[:0:-1]
        return sorted(ordered, key=self._rank)

    def _rank(self, message: list[Piece]) -> int:
        return 0 if len(message) == 1 else 1 + self._answers[message[0].message]

    def left_out(self, kept: Collection[Piece]) -> tuple[int, int]:
        """Return how many messages are missing, and how many are there only in part."""
        partly = sum(not all(piece in kept for piece in message) for message in self.messages)
        whole = sum(not any(piece in kept for piece in message) for message in self.messages)
        return whole, partly - whole

    def lines(self, kept: Collection[Piece], before: Mapping[int, str]) -> Iterator[str]:
        """Yield each message that is kept, after what `before` has under its number."""
        for number, message in enumerate(self.messages):
            if not any(piece in kept for piece in message):
                continue
            if number in before:
                yield before[number]
            text = ""
            for shown, run in groupby(message, key=kept.__contains__):
                part = "".join(piece.text for piece in run)
                text += part if shown else f"[… {plural(len(part), 'character')} left out]\n"
            label = f"**{number + 1}.**{_ANSWER if self._answers[number] else ''}"
            # In a fence, the user's text cannot pass for our headings.
            yield f"{label}\n{fenced(text.rstrip())}" if "\n" in text else f"{label} {text}"


def _rule(entry: Entry) -> re.Pattern[str]:
    return _RULE if len(entry.text) <= WHOLE else _PLAIN_RULE


def _parts(text: str) -> Iterator[str]:
    if len(text) <= WHOLE:
        yield text
        return
    for line in _LINE.findall(text):
        yield from [line] if len(line) <= WHOLE else _SENTENCE.findall(line)

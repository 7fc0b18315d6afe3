"""Turns a correction that several sessions had to make into a sentence, with its evidence."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from agentctx.audit.command_diff import Difference
from agentctx.audit.corrections import Correction
from agentctx.core.masking import masked
from agentctx.core.masking.commands import MARK
from agentctx.core.text import shown

SESSIONS = 2  # That must have made the same correction.
EXAMPLES = 3
LONGEST = 300  # Characters. A longer remedy is no rule of thumb.


class Example(NamedTuple):
    session: str
    at: int
    failed: str
    worked: str


@dataclass(frozen=True)
class Lesson:
    id: str  # The same for the same remedy, whichever sessions show it.
    text: str
    sessions: int
    failures: int
    wasted_tokens: int  # Billed for the requests that made the failed calls, cached ones included.
    evidence: tuple[Example, ...]  # The latest first.


def find_lessons(corrections: Iterable[tuple[str, Correction]], home: str) -> list[Lesson]:
    """Return the lessons in pairs of a session and a correction, the most wasteful first."""
    groups: defaultdict[str, list[tuple[str, Correction]]] = defaultdict(list)
    for session, correction in corrections:
        groups[_id(correction.difference)].append((session, correction))
    found = []
    for id, group in groups.items():
        group.sort(key=lambda pair: pair[1].at)
        latest, made = dict(group), [each for _, each in group]
        text = _sentence([each.difference for each in made]).replace(f"{home}/", "~/")
        if len(latest) < SESSIONS or len(text) > LONGEST:
            continue
        examples = [
            Example(s, c.at, _presentable(c.failed), _presentable(c.worked))
            for s, c in latest.items()
        ]
        examples.sort(key=lambda each: -each.at)
        failures, tokens = sum(c.failures for c in made), sum(c.tokens for c in made)
        found.append(
            Lesson(id, _presentable(text), len(latest), failures, tokens, (*examples[:EXAMPLES],))
        )
    return sorted(found, key=lambda lesson: (-lesson.wasted_tokens, lesson.id))


def _id(difference: Difference) -> str:
    """Return a lesson's id. It ignores the values of options, which differ between sessions."""
    shape = [word.partition("=")[0] if word[:1] == "-" else "" for word in difference.options]
    return "L-" + sha256(ascii([*difference[:-1], shape]).encode()).hexdigest()[:6]


def _sentence(differences: list[Difference]) -> str:
    command, setup, launch, folder, _ = differences[0]
    options = [
        shlex.join(words[:1])
        if len(set(words)) == 1
        else f"{words[0].partition('=')[0]}=…"
        if words[0][:1] == "-"
        else "…"
        for words in zip(*(each.options for each in differences), strict=True)
    ]
    scripts = [each for each in setup if each.startswith("source ")]
    given = [each for each in setup if each not in scripts]
    if options:
        given.append(" ".join(options))
    ways = [
        folder and ("from the repository's root" if folder == "." else f"from `{folder}/`"),
        *(f"after `{script}`" for script in scripts),
        launch and f"through `{launch}`",
        "with " + " and ".join(f"`{each}`" for each in given) if given else "",
    ]
    return f"If `{command}` fails, run it {', '.join(filter(None, ways))}"


def _presentable(text: str) -> str:
    return " ".join(shown(MARK.sub("…", masked(text))).split())

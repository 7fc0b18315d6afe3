"""Turns a correction that several sessions had to make into a sentence, with its evidence."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, tzinfo
from hashlib import sha256

from agentctx.api.notes import Evidence, LearnedGotcha
from agentctx.audit.command_diff import Difference
from agentctx.audit.corrections import Correction
from agentctx.core.clock import iso
from agentctx.core.masking import masked
from agentctx.core.masking.commands import MARK
from agentctx.core.text import shown

SESSIONS = 2  # That must have made the same correction.
EXAMPLES = 3
LONGEST = 300  # Characters. A longer remedy is no rule of thumb.


def find_lessons(
    corrections: Iterable[tuple[str, Correction]], home: str, zone: tzinfo = UTC
) -> list[LearnedGotcha]:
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
        evidence = [
            Evidence(
                session=s,
                at=iso(c.at, zone),
                failed=_presentable(c.failed),
                worked=_presentable(c.worked),
            )
            for s, c in sorted(latest.items(), key=lambda pair: -pair[1].at)[:EXAMPLES]
        ]
        found.append(
            LearnedGotcha(
                id=id,
                text=_presentable(text),
                sessions=len(latest),
                failures=sum(each.failures for each in made),
                wasted_tokens=sum(each.tokens for each in made),
                evidence=evidence,
                status="pending",
            )
        )
    return sorted(found, key=lambda lesson: (-lesson["wasted_tokens"], lesson["id"]))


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

"""Turns a correction that several sessions had to make into a sentence, with its evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, tzinfo
from hashlib import sha256
from typing import NamedTuple

from agentctx.api.notes import Evidence, LearnedGotcha
from agentctx.audit.learning.command_diff import Change
from agentctx.audit.learning.corrections import Correction
from agentctx.core.clock import iso
from agentctx.core.masking import masked
from agentctx.core.masking.commands import MARK
from agentctx.core.text import shown

SESSIONS = 2  # That must have made the same correction.
EXAMPLES = 3
LONGEST = 300  # Characters. A longer remedy is no rule of thumb.

Case = tuple[str, Correction]  # With its session's id.


class Lesson(NamedTuple):
    gotcha: LearnedGotcha
    ids: set[str]  # Each id that it has had, or may get as sessions come and go.
    error: int  # The one that went in most sessions, or 0 if none did in several.
    witnesses: list[str]  # The sessions in which it went.


def find_lessons(cases: Iterable[Case], home: str, zone: tzinfo = UTC) -> list[Lesson]:
    """Return the lessons, the most wasteful first.

    Each change is judged by itself, since a retry often tries several at once.
    """
    by_change: defaultdict[tuple[str, str], list[Case]] = defaultdict(list)
    for case in sorted(cases, key=lambda case: (case[1].at, case[0])):
        for name in dict.fromkeys(change.name for change in case[1].changes):
            by_change[case[1].program, name].append(case)
    together: defaultdict[tuple[Case, ...], set[str]] = defaultdict(set)
    for (_, name), group in by_change.items():
        confirmed = _confirmed(group, name)
        if any(each.isolated for _, each in confirmed):
            together[confirmed].add(name)
    found = [_lesson(group, names, home, zone) for group, names in together.items()]
    return sorted(
        (each for each in found if len(each.gotcha["text"]) <= LONGEST),
        key=lambda each: (-each.gotcha["wasted_tokens"], each.gotcha["id"]),
    )


def presentable(text: str) -> str:
    """Return the text masked, and on one line."""
    return " ".join(shown(MARK.sub("…", masked(text))).split())


def _confirmed(group: list[Case], name: str) -> tuple[Case, ...]:
    """Return the cases that another session bears out: the same error went, or both worked."""

    def signs(each: Correction) -> list[int | str]:
        # An option means something else to each subcommand, and a variable does not.
        is_variable = any(c.kind == "variable" and c.name == name for c in each.changes)
        plain = [each.program if is_variable else each.heading]
        return [*each.errors, *(plain if each.isolated and each.worked else [])]

    seen = Counter(sign for _, sign in {(s, sign) for s, each in group for sign in signs(each)})
    return tuple(case for case in group if any(seen[sign] >= SESSIONS for sign in signs(case[1])))


def _lesson(group: tuple[Case, ...], names: set[str], home: str, zone: tzinfo) -> Lesson:
    made = [each for _, each in group]
    changes = [[change for change in each.changes if change.name in names] for each in made]
    headings = {each.heading for each in made}
    subject = made[0].heading if len(headings) == 1 else made[0].program
    ways = _ways(
        [_usual([c for cs in changes for c in cs if c.name == n.name]) for n in changes[0]]
    )
    latest = dict(sorted(group, key=lambda case: case[1].isolated))
    examples = sorted(latest.items(), key=lambda case: -case[1].at)[:EXAMPLES]
    ids = [_id(each.heading, own) for each, own in zip(made, changes, strict=True)]
    gotcha = LearnedGotcha(
        id=ids[0],
        text=presentable(f"If `{subject}` fails, run it {ways}".replace(f"{home}/", "~/")),
        sessions=len(latest),
        failures=sum(each.failures for each in made),
        wasted_tokens=sum(each.tokens for each in made),
        evidence=[
            Evidence(
                session=session,
                at=iso(each.at, zone),
                failed=presentable(each.failed),
                worked=presentable(each.retry),
                outcome="worked" if each.worked else "other error",
            )
            for session, each in examples
        ],
        status="pending",
    )
    went = sorted({(error, session) for session, each in group for error in each.errors})
    common = Counter(error for error, _ in went).most_common(1)
    error = common[0][0] if common and common[0][1] >= SESSIONS else 0
    return Lesson(gotcha, set(ids), error, [session for each, session in went if each == error])


def _id(heading: str, changes: list[Change]) -> str:
    """Return a lesson's id, which ignores options' values. Verdicts are stored by it."""

    def words(*kinds: str) -> list[str]:
        return [word for change in changes if change.kind in kinds for word in change.words]

    shape = [word.partition("=")[0] if word[:1] == "-" else "" for word in words("option")]
    setup, launch, folder = tuple(words("script", "variable")), words("launch"), words("folder")
    parts = [heading, setup, "".join(launch), "".join(folder), shape]
    return "L-" + sha256(ascii(parts).encode()).hexdigest()[:6]


def _usual(variants: list[Change]) -> Change:
    """Return the change with the values that most cases gave it, and "…" where they disagree."""

    def values(change: Change) -> tuple[str, ...]:
        return (*change.words[0].split("=", 1)[1:], *change.words[1:])

    most, times = Counter(map(values, variants)).most_common(1)[0]
    first = next(each for each in variants if values(each) == most)
    if times >= SESSIONS:
        return first
    if "=" in first.words[0]:
        return first._replace(words=(f"{first.name}=…",))
    shared = set(first.words).intersection(*(each.words for each in variants))
    rest = (word if word in shared else "…" for word in first.words[1:])
    return first._replace(words=(first.name, *rest))


def _ways(changes: list[Change]) -> str:
    def said(kind: str) -> list[str]:
        return [" ".join(each.words) for each in dict.fromkeys(changes) if each.kind == kind]

    given = [*said("variable"), *filter(None, [" ".join(said("option"))])]
    ways = [
        *("from the repository's root" if f == "." else f"from `{f}/`" for f in said("folder")),
        *(f"after `{script}`" for script in said("script")),
        *(f"through `{launch}`" for launch in said("launch")),
        "with " + " and ".join(f"`{each}`" for each in given) if given else "",
    ]
    return ", ".join(filter(None, ways))

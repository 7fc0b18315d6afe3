"""Which decisions and gotchas bear on a task, or on a file that is being read."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from agentctx.contextlayer.entries import Note
from agentctx.core import globs
from agentctx.core.formats import shorten
from agentctx.core.text import shown
from agentctx.reading import question
from agentctx.reading.question import Question

LEAST_SCORE = 1.0  # As much as one word of the task's first line in the note's title.
NAMED = 3.0  # For the best file, and for each symbol.
LONGEST = 1200  # Characters of a note that are shown.


class Subject(NamedTuple):
    question: Question | None  # With none, only notes that name a file or a symbol apply.
    files: list[str]  # Best first.
    symbols: set[str]  # With what encloses them.


class _NoteTerms(NamedTuple):
    covers: Callable[[str], object]
    names: set[str]
    headline: set[str]
    topics: set[str]


def applying(notes: Iterable[Note], subject: Subject) -> list[Note]:
    """Return the accepted notes that apply to the subject, the most relevant first."""
    symbols = {end for name in subject.symbols for end in _name_forms(name)}
    title: set[str] = set()
    body: set[str] = set()
    if asked := subject.question:
        symbols |= _code_names(asked)
        stems = [path.rpartition("/")[2].partition(".")[0] for path in subject.files[:1]]
        title = question.topics(" ".join([asked.title, *stems]))
        body = asked.terms.keys() - title
    scored = []
    for note in (each for each in notes if each.status == "accepted"):
        about = _note_terms(note.title, " ".join(text for _, text in note.remarks), (*note.places,))
        ranks = [rank for rank, path in enumerate(subject.files, 1) if about.covers(path)]
        score = LEAST_SCORE if "*" in note.places else 0
        if ranks:
            score = max(LEAST_SCORE, NAMED / ranks[0])
        score += NAMED * len(about.names & symbols)
        words = len(title & about.headline) + len(title & about.topics - about.headline) / 2
        words += min(3, len(body & about.topics)) / 3
        # One that says what it is about is not brought in by a single word.
        score += words / 2 if note.places else words
        if score >= LEAST_SCORE:
            scored.append((score, note))
    return [note for _, note in sorted(scored, key=lambda pair: -pair[0])]


def as_line(note: Note) -> str:
    remarks = (f"{label}: {text}" if label else text for label, text in note.remarks)
    text = " ".join(part.rstrip(".") + "." for part in (note.title, *remarks))
    tag = f"[{note.id}] " if note.id else ""
    return shorten(shown(f"- {tag}{' '.join(text.split())}"), LONGEST)


@lru_cache(2000)
def _note_terms(title: str, remarks: str, places: tuple[str, ...]) -> _NoteTerms:
    text = " ".join(f"{title} {remarks}".split())
    parsed = question.parse(text)
    stated = [part for place in places for part in (place, *place.replace("::", ":").split(":"))]
    patterns = [form for each in (*stated, *parsed.paths) for form in (each, f"**/{each}")]
    modules = [f"**/{each.replace('.', '/')}.*" for each in stated]
    # "Option.name" is not about every "name", nor about all of "Option".
    parts = {part for name in _code_names(parsed) if "." in name for part in name.split(".")}
    names = _code_names(parsed) - parts | {each.removesuffix("()") for each in stated}
    return _NoteTerms(
        globs.matcher(patterns + modules), names, question.topics(title), question.topics(text)
    )


def _code_names(parsed: Question) -> set[str]:
    return {name for name, weight in parsed.names.items() if weight > question.PLAIN}


def _name_forms(name: str) -> list[str]:
    """Return the name and its parts, since a note about a class applies to its methods."""
    parts = name.split(".")
    return [name, *parts, ".".join(parts[-2:])]

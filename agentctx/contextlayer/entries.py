"""Finds the entries in DECISIONS.md or GOTCHAS.md, in the many ways that people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agentctx.api.notes import NoteEntry, Status
from agentctx.core.text_files import lines_of
from agentctx.reading.sections import sections, unfenced
from agentctx.reading.structure import Definition

_PLACE_LABELS = ("file / area", "file", "files", "area", "symbol", "symbols", "applies to")
_BOOKKEEPING = ("date", "status", "source")
# Any label in bold, and those that mean something to us also without.
FIELD = re.compile(
    rf"\s*(?:[-*+]\s+)?(?:\*\*|(?=(?:{'|'.join(_PLACE_LABELS + _BOOKKEEPING)}):))"
    r"(?P<label>[^*:\n]{1,40})(?::\*\*|\*\*:|:(?= ))[ \t]*(?P<text>.*)",
    re.I,
)
_TITLE = re.compile(
    r"(?:\[(?P<id>(?:DECISION|GOTCHA)-\d{1,9})\]\s*)?(?:\[(?P<tag>PENDING|REJECTED)\]\s*)?"
    r"(?P<title>.*)",
    re.I,
)
_BULLET = re.compile(r"(?:[-*+]|\d{1,4}[.)])[ \t]+(?=\S)")
_TABLE_RULE = re.compile(r"[\s:-]*\|[\s|:-]*")
_COMMENT = re.compile(r"<!--(?:(?!\n## \[).){0,5000}?-->", re.S)
_RECORD_PARTS = ("status", "context", "decision", "consequences")  # Of a decision record (ADR).
_RETIRED = ("rejected", "superseded", "deprecated", "obsolete", "withdrawn")
_UNDECIDED = ("pending", "proposed", "draft")
# From our templates and cram-ai's.
_INTRODUCTIONS = ("What was decided here,", "Traps that the code does", "Non-obvious traps in this")
_PLACEHOLDERS = {"What was decided", "What the surprising behaviour is"}


@dataclass(frozen=True)
class Note:
    id: str  # Empty for one that a person wrote without.
    title: str
    status: Status
    fields: dict[str, str]  # By label, as written.
    prose: str = ""
    start: int = 0
    end: int = 0

    def field(self, label: str) -> str:
        return next((text for name, text in self.fields.items() if name.lower() == label), "")

    @property
    def places(self) -> list[str]:
        """Return the files, folders, patterns and symbols that the entry says it is about."""
        named = re.split(r"[,;\n]", ",".join(map(self.field, _PLACE_LABELS)))
        return [each for each in (text.strip(" `") for text in named) if each]

    @property
    def remarks(self) -> list[tuple[str, str]]:
        """Return the labels and texts that say more than the title does."""
        said = [(k, v) for k, v in self.fields.items() if k.lower() not in _BOOKKEEPING]
        return [(k, v) for k, v in [*said, ("", self.prose)] if v and v != self.title]

    def as_entry(self) -> NoteEntry:
        return {
            "id": self.id,
            "title": self.title,
            "status": self.status,
            "about": self.places,
            "fields": self.fields,
            "text": self.prose,
        }


def parse(text: str) -> list[Note]:
    """Return the entries: sections, or in a list its bullets, table rows and paragraphs."""
    lines = _uncommented(text)
    headings = sections(lines, markdown=True)
    ends = [each.start - 1 for each in headings] + [len(lines)]
    notes, taken = list(_items(lines, 1, ends[0])), 0
    for index, heading in enumerate(headings):
        if heading.start <= taken:
            continue
        end = ends[index + 1]
        if _has_parts(index, headings):
            inner = (h.start - 1 for h in headings[index + 1 :] if _is_tagged(h))
            end = taken = min(heading.end, next(inner, heading.end))
        note, found = _section(heading, lines, end), []
        body = lines[heading.head : end]
        is_title = index == 0 and not lines[heading.head - 1].startswith(("##", "-"))
        is_list = any(_BULLET.match(line) or line.startswith("|") for line in body)
        if _is_tagged(heading) or note.fields or end == taken:
            found = [note]
        elif is_title:
            found = list(_items(lines, heading.head + 1, end))
        elif is_list:
            items = _items(lines, heading.head + 1, end)
            found = [replace(item, fields={"Under": note.title}) for item in items]
        elif note.prose or (heading.end <= end and _status_from(note.title) == "accepted"):
            found = [note]
        notes += (_with_inherited_status(each, index, headings) for each in found)
    return [note for note in notes if not _is_example(note)]


def status_lines(text: str, note: Note) -> list[int]:
    """Return the numbers of the note's status lines, outside comments and blocks of code."""
    body = unfenced(_uncommented(text)[note.start : note.end])
    stated = ((number, FIELD.match(line)) for number, line in body)
    return [note.start + n for n, f in stated if f and f["label"].strip().lower() == "status"]


def _uncommented(text: str) -> list[str]:
    """Return the lines without comments, each still at its line number."""
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text.replace("\xa0", " "))
    return lines_of(text)


def _is_tagged(heading: Definition) -> bool:
    parts = _TITLE.match(heading.name)
    return bool(parts and (parts["id"] or parts["tag"]))


def _has_parts(index: int, headings: list[Definition]) -> bool:
    """Return whether a section's subsections are parts of it, not entries of their own."""
    below = (each.name.lower() for each in headings[index + 1 : index + 9] if each.parent == index)
    return _is_tagged(headings[index]) or any(name in _RECORD_PARTS for name in below)


def _is_example(note: Note) -> bool:
    return note.title.startswith("Example") and not _PLACEHOLDERS.isdisjoint(note.fields.values())


def _status_from(word: str) -> Status:
    word = word.lower().lstrip("*_ ")
    if word.startswith(_RETIRED):
        return "rejected"
    return "pending" if word.startswith(_UNDECIDED) else "accepted"


def _with_inherited_status(note: Note, index: int, headings: list[Definition]) -> Note:
    """Return the note with the status of a heading above it, such as "Superseded"."""
    while index >= 0 and note.status == "accepted":
        if re.fullmatch(r"\w+(?: decisions| gotchas)?", name := headings[index].name, re.I):
            note = replace(note, status=_status_from(name))
        index = headings[index].parent
    return note


def _section(heading: Definition, lines: list[str], end: int) -> Note:
    fields: dict[str, str] = {}
    prose, label, is_part = [], "", False
    outside_code = dict(unfenced(body := lines[heading.head : end]))
    for number, line in enumerate(body, 1):
        plain = outside_code.get(number, "")
        if found := FIELD.match(plain):
            label, is_part = found["label"].strip(), False
            fields[label] = f"{fields.get(label, '')} {found['text']}".strip()
        elif part := re.match(r"#{2,6} +(.{1,40})$", plain):
            label, is_part = part[1].strip(), True
        elif label and (is_part or line[:1].isspace()):
            fields[label] = f"{fields.get(label, '')} {line.strip()}".strip()
        else:
            label = ""
            prose.append(line.rstrip())
    # A section's name is cut short, and a title may be a long sentence.
    parts = _TITLE.match(lines[heading.start - 1].strip().lstrip("#").strip())
    assert parts
    id, text = (parts["id"] or "").upper(), "\n".join(prose).strip()
    note = Note(id, parts["title"], "accepted", fields, text, heading.start, end)
    return replace(note, status=_status_from(parts["tag"] or note.field("status")))


def _items(lines: list[str], first: int, last: int) -> Iterator[Note]:
    found: list[tuple[int, list[str]]] = []
    for number in range(first, last + 1):
        line = lines[number - 1]
        follows = bool(found) and found[-1][0] + len(found[-1][1]) == number
        if _TABLE_RULE.fullmatch(line):
            if follows:
                found.pop()  # The row above the rule is the table's header.
        elif (bullet := _BULLET.match(line)) or line.startswith("|"):
            found.append((number, [line[bullet.end() :] if bullet else line.strip("| ")]))
        elif any(map(str.isalnum, line)):
            if not follows:
                found.append((number, []))
            found[-1][1].append(line)
    for start, parts in found:
        if not (title := " ".join(map(str.strip, parts))).startswith(_INTRODUCTIONS):
            yield Note("", title, "accepted", {}, "", start, start + len(parts) - 1)

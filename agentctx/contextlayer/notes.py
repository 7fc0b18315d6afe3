"""DECISIONS.md and GOTCHAS.md. They belong to people: entries are appended, never rewritten."""

import re
from typing import NamedTuple

from agentctx.api.notes import Status
from agentctx.contextlayer.entries import FIELD, Note, parse, status_lines
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.errors import UsageError
from agentctx.core.text import shown

LONGEST = 4000  # Characters in one field of a new entry.


class Kind(NamedTuple):
    file: str
    prefix: str
    introduction: str


DECISIONS = Kind(
    "DECISIONS.md",
    "DECISION",
    "# Decisions\n\nWhat was decided here, and why. "
    'Add one with `agentctx decide "..."`, or under a heading of its own.\n',
)
GOTCHAS = Kind(
    "GOTCHAS.md",
    "GOTCHA",
    "# Gotchas\n\nTraps that the code does not show. "
    'Add one with `agentctx gotcha "..."`, or under a heading of its own.\n',
)
KINDS = DECISIONS, GOTCHAS

_HEADING = re.compile(
    r"(\s*#*\s*(?:\[DECISION-\d+\][ \t]*)?)(?:\[(?:PENDING|REJECTED)\][ \t]*)?", re.I
)


def read(workspace: Workspace, kind: Kind) -> list[Note]:
    return parse(_text(workspace, workspace.own(kind.file)))


def in_force(workspace: Workspace, kind: Kind, titles: bool = False) -> str:
    """Return the file without its pending and rejected entries, or with only their `titles`."""
    text = _text(workspace, workspace.own(kind.file))
    lines = dict(enumerate(text.split("\n"), 1))
    for note in (each for each in parse(text) if each.status != "accepted"):
        # A title with no tag would read as if it were in force.
        stays = titles and re.search(r"\[(?:PENDING|REJECTED)\]", lines.get(note.start, ""), re.I)
        for number in range(note.start + 1 if stays else note.start, note.end + 1):
            lines.pop(number, None)
    return "\n".join(lines.values())


def _text(workspace: Workspace, name: str) -> str:
    """Return the file's text with LF line ends. In Markdown a lone CR ends a line too."""
    return workspace.text(name).replace("\r", "\n")


def one_line(text: str) -> str:
    """Return the text for a new entry: masked, and unable to start another entry or hide one."""
    from agentctx.core.masking import masked  # A sync has no time to compile its patterns.

    text = " ".join(shown(masked(text)).split())
    if len(text) > LONGEST:
        raise UsageError(f"That has {len(text):,} characters. Say it in {LONGEST:,} at most.")
    return text.replace("<!--", "<\\!--")


def append(
    workspace: Workspace, kind: Kind, title: str, fields: dict[str, str], pending: bool = False
) -> tuple[Note, bool]:
    """Add an entry unless the same one is there. Return the entry, and whether it is new."""
    if not (title := one_line(title)):
        raise UsageError(f"The {kind.prefix.lower()} is empty. Say it in a sentence.")
    given = {label: one_line(text) for label, text in fields.items() if text.strip()}
    said, name = Note("", title, "accepted", given).remarks, workspace.own(kind.file)
    workspace.require_folder()
    with workspace.changing():
        text = _text(workspace, name)
        for note in parse(text):
            same = note.title == title and set(said) <= set(note.remarks)
            if same and (pending or note.status == "accepted"):
                return note, False
        lines = _entry(text, name, kind, f"[PENDING] {title}" if pending else title, given)
        workspace.edit(name, lambda old, newline: _extended(old, kind, lines, newline))
        return read(workspace, kind)[-1], True


def addition(workspace: Workspace, kind: Kind, title: str, fields: dict[str, str]) -> str:
    """Return what `append` would add to the file."""
    text = _text(workspace, name := workspace.own(kind.file))
    given = {label: one_line(value) for label, value in fields.items()}
    lines = _entry(text, name, kind, one_line(title), given)
    return _extended(text, kind, lines, "\n")[len(text) :]


def _entry(text: str, name: str, kind: Kind, title: str, fields: dict[str, str]) -> list[str]:
    numbers = re.findall(rf"\[{kind.prefix}-(\d{{1,8}})\]", text, re.I)
    id = f"{kind.prefix}-{max(map(int, numbers), default=0) + 1:03}"
    lines = [f"## [{id}] {title}", *(f"- **{label}:** {value}" for label, value in fields.items())]
    (meant,) = parse("\n".join(lines))
    wanted = [(note.id, note.status) for note in (*parse(text), meant)]
    # Below "# Superseded" it would not be in force, and below a bare "# Steam scalds" it would
    # turn that entry into a mere heading. Then the file's title comes again first.
    for attempt in (lines, [kind.introduction.partition("\n")[0], "", *lines]):
        found = parse(_extended(text, kind, attempt, "\n"))
        if [(note.id, note.status) for note in found] == wanted:
            return attempt
    raise UsageError(
        f"{name} ends inside a block of code or a comment. Close its ``` or <!-- first."
    )


def _extended(old: str, kind: Kind, lines: list[str], newline: str) -> str:
    old = old or kind.introduction
    return old + ("" if old.endswith(("\r", "\n")) else newline) + newline.join(["", *lines, ""])


def review(workspace: Workspace, wanted: list[str], status: Status, day: str) -> list[Note]:
    """Set the decisions' status. Only the tag in each heading and the status line change."""
    name = workspace.own(DECISIONS.file)
    with workspace.changing():
        known = parse(text := _text(workspace, name))
        chosen = {(note := _find(known, each)).start: note for each in wanted}

        def marked(old: str, newline: str) -> str:
            # Lines at the even places, and their ends between them.
            parts = re.split(r"(\r\n?|\n)", old)
            lines = parts[::2]
            for note in (each for each in chosen.values() if each.status != status):
                tag = "[REJECTED] " if status == "rejected" else ""
                lines[note.start - 1] = _HEADING.sub(rf"\1{tag}", lines[note.start - 1], count=1)
                for number in status_lines(text, note):
                    lines[number - 1] = _with_status(lines[number - 1], status, day)
            _verify(known, parse("\n".join(lines)), chosen, status)
            parts[::2] = lines
            return "".join(parts)

        workspace.edit(name, marked)
        return [note for note in read(workspace, DECISIONS) if note.start in chosen]


def _with_status(line: str, status: Status, day: str) -> str:
    if not (found := FIELD.match(line)):
        return line
    was = found["text"].strip()
    kept = "" if was.lower().startswith("pending") or not was else f" (was: {was})"
    return f"{line[: found.start('text')].rstrip()} {status.title()} on {day}{kept}"


def _verify(old: list[Note], new: list[Note], chosen: dict[int, Note], status: Status) -> None:
    """Raise unless the chosen entries have the status, and no other entry has changed."""
    meant = [(n.start, n.end, status if n.start in chosen else n.status) for n in old]
    if (got := [(n.start, n.end, n.status) for n in new]) != meant:
        stuck = [n for n in chosen.values() if (n.start, n.end, status) not in got]
        note = [*stuck, *chosen.values()][0]
        raise UsageError(
            f"The status of {note.id or note.title} is written another way. Change it by hand."
        )


def _find(notes: list[Note], wanted: str) -> Note:
    """Return the decision with that number or, for one without a number, that title."""
    if number := re.fullmatch(r"\[?(?:DECISION-)?(\d{1,9})\]?", wanted.strip(), re.I):
        found = [n for n in notes if n.id and int(n.id.partition("-")[2]) == int(number[1])]
    else:
        found = [n for n in notes if n.title == wanted.strip() and "Under" not in n.fields]
    if len(found) > 1:
        raise UsageError(f"{len(found)} decisions are called {wanted}. Rename one of them.")
    if not found:
        raise UsageError(f"There is no decision {wanted}. `agentctx decisions` lists them.")
    return found[0]

"""An entry is found where it stands, and an edit leaves everything else in the file as it was."""

import re
import tempfile
from pathlib import Path

from agentctx.contextlayer import applicability, entries, notes
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.core.settings import Settings
from agentctx.core.text_files import exact_text_of, lines_of, text_of
from agentctx.reading import question
from tests.contextlayer.test_notes import BY_HAND, STYLES

ASKED = applicability.Subject(question.parse("fix a.py, which scalds"), ["a.py"], {"Heater.warm"})


def seeds():
    texts = [BY_HAND, *STYLES, "## [DECISION-1] A\n- **Applies to:** a.py, *.go, A::b()\n"]
    saved = [BY_HAND.replace("\n", end).encode(code) for end, code in FORMS]
    return [*map(str.encode, texts), *saved]


FORMS = [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\n", "utf-16")]


def check(data):
    found, last = entries.parse(text := text_of(data).replace("\r", "\n")), 0
    for note in found:
        assert last < note.start <= note.end <= len(lines_of(text))
        assert "\n" not in applicability.as_line(note)
        last = note.end
    assert all(note.status == "accepted" for note in applicability.applying(found, ASKED))
    with tempfile.TemporaryDirectory() as home:
        caller, folders = Caller(home, home, {}), Folders(*[Path(home)] * 4)
        workspace = Workspace(home, caller, Settings(), folders)
        (file := Path(home, ".ai-context/DECISIONS.md")).parent.mkdir()
        file.write_bytes(data)
        _append(workspace, file, found)
        for note in found[:1] + found[1:][-1:]:
            file.write_bytes(data)
            _review(workspace, file, found, note)


def _said(found):
    return [(note.id, note.title, note.status, note.remarks, note.start) for note in found]


def _append(workspace, file, found):
    before = file.read_bytes()
    try:
        added, new = notes.append(workspace, notes.DECISIONS, "Zinc", {"Why": "Cheap"}, True)
    except AgentctxError:
        new = False
    assert file.read_bytes().startswith(before) if new else file.read_bytes() == before
    if new:
        assert (added.title, added.status, added.fields) == ("Zinc", "pending", {"Why": "Cheap"})
        assert added.id not in [note.id for note in found]
        assert _said(notes.read(workspace, notes.DECISIONS)) == _said([*found, added])


def _review(workspace, file, found, note):
    before, status = file.read_bytes(), "rejected" if note.status == "accepted" else "accepted"
    try:
        (changed,) = notes.review(workspace, [note.id or note.title], status, "2026-01-02")
    except AgentctxError:
        assert file.read_bytes() == before
        return
    after = notes.read(workspace, notes.DECISIONS)
    assert [each for each in after if each != changed] == [
        each for each in found if each.start != changed.start
    ]
    (was,) = (each for each in found if each.start == changed.start)
    assert (changed.status, changed.id, changed.prose) == (status, was.id, was.prose)
    old, new = (re.split(r"[\r\n]", exact_text_of(each)) for each in (before, file.read_bytes()))
    differing = [b for a, b in zip(old, new, strict=True) if a != b]
    assert sum("2026-01-02" not in line for line in differing) <= 1  # The heading.

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core import text_files
from agentctx.core.errors import AgentctxError
from agentctx.reading.binary import is_binary

TEXT = "café = 'naïve'\n\fsecond\n"
LEGACY = [
    "# Правила\n".encode("cp1251"),
    "# 規則\n".encode("shift_jis"),
    "# Règles\n".encode("cp1252"),
    "# Rules\n".encode("utf-16-le"),
    "# Rules\n".encode("utf-32"),
]
MARKS = st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_reads_the_same_however_it_was_saved(encoding, end):
    data = TEXT.replace("\n", end).encode(encoding)
    assert not is_binary(data)
    assert text_files.text_of(data) == text_files.exact_text_of(data) == TEXT


def test_no_other_encoding_is_guessed():
    assert text_files.text_of("да = 1".encode("cp1251")) == "\ufffd\ufffd = 1"
    with pytest.raises(ValueError, match="UTF-8"):
        text_files.exact_text_of(b"caf\xe9")


@given(MARKS, st.binary() | st.text().map(str.encode))
def test_an_addition_keeps_every_byte_or_is_refused(mark, rest):
    with suppress(AgentctxError):
        after = text_files.edited("a.md", mark + rest, lambda text, _: text + "✓")
        assert after.startswith(mark + rest) and text_files.exact_text_of(after).endswith("✓")


@pytest.mark.parametrize("data", LEGACY)
@pytest.mark.parametrize(
    ("name", "op", "more"),
    [
        ("AGENTS.md", "task", {"target": "codex"}),
        (".ai-context/GOTCHAS.md", "gotcha", {}),
        (".ai-context/CURRENT_TASK.md", "task", {}),
    ],
)
def test_a_file_in_another_encoding_is_left_alone_and_named(project, data, name, op, more):
    project.write({name: data})
    with pytest.raises(AgentctxError, match=f"{name} was left alone: it is not saved as UTF-8"):
        project.run(op, text="Open the lid", **more)
    assert (project.root / name).read_bytes() == data


def test_notes_in_another_encoding_are_read_as_far_as_they_can_be(project):
    project.init().write({".ai-context/GOTCHAS.md": b"## The lid of the caf\xe9 kettle sticks\n"})
    brief = project.brief("the lid of the kettle sticks")
    assert "caf\ufffd kettle" in brief and "GOTCHAS.md cannot be read: it is not saved as" in brief
    project.cli("status", "--check")


def test_settings_in_another_encoding_are_refused_and_kept(home):
    home.configure(saved := b'[roots]\nclaude = ["~/Donn\xe9es"]\n')
    assert "not saved as UTF-8" in home.cli("usage", code=1).stderr
    assert "not saved as UTF-8" in home.cli("config", "set", "timezone", "UTC", code=1).stderr
    assert home.folders.settings.read_bytes() == saved


def test_a_generated_file_that_a_crash_has_damaged_is_written_anew(project):
    project.init().write({".ai-context/SYMBOLS.md": b"\0\xff", ".ai-context/session.json": b"\xff"})
    project.run("sync")
    project.run("task", text="open the lid")
    assert "open_lid" in project.text("SYMBOLS.md") and "lid" in project.text("session.json")

"""The help's first page and the generated docs."""

from pathlib import Path

import pytest

from agentctx.cli import help_pages, verbs
from scripts import reference_pages


def test_the_generated_docs_are_up_to_date():
    stale = [p.name for p, text in reference_pages.pages().items() if p.read_text("utf-8") != text]
    assert not stale, "Run scripts/reference, and commit what it writes."


def test_every_verb_is_in_one_group():
    modules = [
        file.stem.removesuffix("_")
        for file in Path(verbs.__file__).parent.glob("commands/[a-z]*.py")
    ]
    assert sorted(verbs.NAMES) == sorted(modules)


def test_help_opens_with_five_verbs_and_fits_80_columns(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    help_pages.show_overview()
    text = capsys.readouterr().out
    first = text.partition("Start here\n")[2].partition("\n\n")[0]
    named = [line.split()[0] for line in first.splitlines() if line[2] != " "]
    assert named == ["setup", "audit", "usage", "fix", "init"]
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.slow
def test_no_arguments_show_the_help_and_a_typo_the_nearest_verb(home):
    assert home.cli().stdout == home.cli("--help").stdout
    assert "Did you mean 'export'" in home.cli("exprot", code=2).stderr

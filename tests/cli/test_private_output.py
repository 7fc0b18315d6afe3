"""What commands write about sessions cannot get into a commit by `git add -A`."""

import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agentctx.core import private_output
from agentctx.core.errors import AgentctxError
from tests.support.home import PROGRAM
from tests.support.transcripts import Claude

BUNDLES = ["route", "counterfactual"]


@pytest.fixture
def worked(project):
    project.home.add(Claude(cwd=project.root).turn())
    return project


def bundle(project, op, out):
    return project.run(op, source=None, out=out, images=False)


@pytest.mark.parametrize("op", BUNDLES)
@pytest.mark.parametrize("out", ["new/[a] *folder", ".", "kettle", "link"])
def test_a_bundle_stays_out_of_git_in_any_folder_and_hides_nothing_else(project, op, out):
    (project.root / "link").symlink_to("tests")
    project.commit()
    bundle(project, op, out)
    assert list(project.root.rglob("routed.txt")) and project.addable() == []
    project.write({f"{out}/mine.txt": ""})
    assert [name.rpartition("/")[2] for name in project.addable()] == ["mine.txt"]


def test_a_bundle_stays_out_of_a_repository_that_it_is_moved_into(project):
    bundle(project, "route", "../elsewhere")
    (project.home.path / "elsewhere").rename(project.root / "here")
    assert project.addable() == []


@pytest.mark.parametrize("op", BUNDLES)
def test_a_bundle_is_refused_where_git_would_take_it(project, op):
    bundle(project, op, "committed")
    project.git("add", "--force", "committed")
    project.commit({".gitignore": "!*.json\n"})
    for out in ("committed", "."):
        with pytest.raises(AgentctxError, match="git would commit"):
            bundle(project, op, out)
    assert project.addable() == []


@pytest.mark.parametrize(
    "command",
    [
        "export --out a.csv",
        "audit --days 0 --report a.html",
        "handoff > a.md",
        "export > a.csv",
        "audit --days 0 --report > a.md",
    ],
)
def test_a_report_stays_out_of_git_and_says_so(worked, command):
    shell = ["sh", "-c", f'"$0" {command}', PROGRAM]
    done = subprocess.run(shell, cwd=worked.root, capture_output=True, text=True, check=True)
    (file,) = worked.root.glob("a.*")
    assert file.read_text() and worked.addable() == []
    assert f"git ignores {file.name}" in done.stderr


def test_a_redacted_report_is_for_sharing(worked):
    worked.cli("audit", "--days", "0", "--redact", "--report", "a.md")
    assert worked.addable() == ["a.md"]


def test_a_rule_goes_when_its_file_has(worked):
    worked.init().run("export", out="a.csv")
    (worked.root / "a.csv").unlink()
    worked.run("refresh")
    worked.write({"a.csv": "mine"})
    assert worked.addable() == ["a.csv"]


@settings(max_examples=15)
@given(name=st.text("aé *?[]\\!#:\n", min_size=1, max_size=6))
@example(name="a  ")
def test_a_file_of_any_name_is_ignored_and_its_neighbour_is_not(project, name):
    project.write({"abc.txt": ""})
    with private_output.file(path := project.root / name):
        path.write_text("private")
    assert project.addable() == ["abc.txt"] and private_output.is_ignored(path)
    path.unlink()

"""One suite over both ways of reading a repository, and over the kinds that libgit2 cannot."""

import os

import pytest

from agentctx.core.git import history, objects
from agentctx.core.git.repository import Repository
from tests.support.project import FILES, Project


@pytest.mark.parametrize("kind", [objects.Library, objects.Command])
def test_both_read_the_same_trees_and_blobs(home, kind):
    project, odd = Project(home), os.fsdecode(b'a "\xff\t\n.py')
    (project.root / "link").symlink_to("README.md")
    project.write({odd: b"\0\n", "empty": b""})
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    project.git("add", "link", odd, "empty")
    project.git("commit", "-m", "Odd")
    source = kind(project.root)
    files = source.files(Repository(project.root).head())
    assert files.keys() == {*FILES, odd, "empty"}
    ids = [files[odd], files["README.md"], files["empty"]]
    assert source.blobs(ids, 10) == dict(zip(ids, [b"\0\n", None, b""], strict=True))
    (latest,) = history.commits(Repository(project.root), "-1")
    assert sorted(c.path for c in latest.changes if c.after) == [odd, "empty"]


def variant(home, kind):
    if kind.startswith("--"):
        try:
            return Project(home, "variant", FILES, kind)
        except AssertionError:
            pytest.skip(f"this git has no {kind}")
    origin = Project(home, "origin")
    origin.git("config", "uploadpack.allowFilter", "true")
    if kind == "submodule":
        Project(home, "outer", {"a": ""}).git(
            "-c", "protocol.file.allow=always", "submodule", "add", origin.root, "variant"
        )
        return Project(home, "outer/variant", None)
    project = origin.clone("variant", *([f"--filter={kind}"] if ":" in kind else []))
    if kind == "sparse":
        project.git("sparse-checkout", "set", "--sparse-index", "kettle", ".ai-context")
    if kind == "split":
        project.git("update-index", "--split-index")
    return project


KINDS = "--object-format=sha256 --ref-format=reftable blob:none tree:0 sparse split submodule"


@pytest.mark.parametrize("kind", KINDS.split())
def test_every_kind_of_repository_gives_the_same_context(home, kind, monkeypatch):
    monkeypatch.setattr("agentctx.core.git.repository.FEW", 0)  # So that libgit2 is tried first.
    plain, project = Project(home, "plain").init(), variant(home, kind).init()
    for name in ("ARCHITECTURE.md", "SYMBOLS.md"):
        assert project.text(name) == plain.text(name)
    before = Repository(project.root).head_stamp()
    project.commit({"kettle/new.py": "def fresh_water(): pass\n"})
    assert Repository(project.root).head_stamp() != before
    assert project.run("health")["staleness"]["commits"] == 1
    assert project.ranked("fresh_water")[0] == "kettle/new.py"
    assert ("tests/test_heater.py" in project.ranked("test_warm_up")) == (kind != "sparse")


def test_blobs_that_a_partial_clone_lacks_are_reported_and_not_fetched(home):
    origin = Project(home, "origin")
    origin.git("config", "uploadpack.allowFilter", "true")
    project = origin.clone("partial", "--filter=blob:none", "--sparse")
    packs = os.listdir(project.root / ".git/objects/pack")
    assert project.run("init")["skipped"] == {"not in this clone": 6}
    assert os.listdir(project.root / ".git/objects/pack") == packs


def test_head_is_what_git_says_wherever_it_is_written(home):
    project = Project(home)
    repository = Repository(project.root)
    steps = [
        "commit --allow-empty -m Next",
        "pack-refs --all",
        "reset --soft HEAD~",
        "checkout --detach",
        "commit --allow-empty -m Detached",
        "symbolic-ref refs/heads/alias refs/heads/main",
        "symbolic-ref HEAD refs/heads/alias",
        "update-ref refs/heads/main ORIG_HEAD",
    ]
    for step in steps:
        project.git(*step.split())
        assert repository.head() == repository.git("rev-parse", "HEAD")
    project.git("checkout", "--orphan", "unborn")
    assert repository.head() == ""

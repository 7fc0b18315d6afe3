import shutil

import psutil
import pytest

from agentctx.operations.context import checkouts
from tests.daemon.test_alerts import opened
from tests.faults.killing import workers
from tests.support.home import until
from tests.support.project import Project
from tests.support.transcripts import Claude

pytestmark = pytest.mark.slow


def is_followed(project, name):
    project.commit({f"kettle/{name}.py": f"def {name}():\n    pass\n"})
    return until(lambda: name in project.text("SYMBOLS.md"))


@pytest.mark.parametrize("when", ["idle", "being indexed"])
def test_a_deleted_repository_keeps_its_history_and_disturbs_no_other(home, project, when):
    other = Project(home, "other").init()
    home.add(Claude(cwd=project.init().root).turn())
    daemon = home.start_daemon(cwd=project.root)
    assert is_followed(project, "first") and until(home.stored)
    if when == "being indexed":
        project.commit({f"many/m{n}.py": f"def f{n}(): pass\n" * 200 for n in range(300)})
        until(lambda: workers(psutil.Process(daemon.pid), "agentctx.contextlayer"))
    shutil.rmtree(project.root)
    assert is_followed(other, "second") and is_followed(other, "third")
    assert not project.root.exists()
    assert home.json("usage", "--repo", project.root)["totals"]["requests"] == 1
    assert home.json("digest", "--days", "0")["totals"]["requests"] == 1
    assert (daemon.poll(), "Traceback" in home.log()) == (None, False)


def test_a_sync_that_outlasts_its_repository_leaves_nothing_in_its_place(home, project):
    with opened(home) as context:
        workspace = checkouts.workspace(context, str(project.root))
    project.root.rename(home.path / "moved")
    with pytest.raises(FileNotFoundError), workspace.changing():
        workspace.write(workspace.own("SYMBOLS.md"), "late")
    assert not project.root.exists()


def test_a_moved_repository_is_followed_from_its_next_commit(home, project):
    home.add(Claude(cwd=project.init(hooks=True).root).turn())
    home.start_daemon()
    assert is_followed(project, "first") and until(home.stored)
    project.root.rename(home.path / "moved")
    moved = Project(home, "moved", None)
    assert is_followed(moved, "by_its_hook")
    moved.run("hook_uninstall")
    assert is_followed(moved, "by_the_daemon")
    assert not project.root.exists()
    assert home.rows("project") == {str(project.root): 1}
    assert "Traceback" not in home.log()


def test_a_repository_that_comes_back_is_followed_again(home, project):
    """As on a disk that was unplugged, and used elsewhere."""
    other = Project(home, "other").init()
    project.init()
    home.start_daemon()
    assert is_followed(project, "first")
    project.root.rename(home.path / "away")
    (away := Project(home, "away", None)).commit({"kettle/spout.py": "def pour():\n    pass\n"})
    assert is_followed(other, "second") and "pour" not in away.text("SYMBOLS.md")
    away.root.rename(project.root)
    until(lambda: "pour" in project.text("SYMBOLS.md"))

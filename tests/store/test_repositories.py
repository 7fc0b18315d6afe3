"""One history for a repository, wherever its folder is now."""

import os
import shutil
import time
from datetime import UTC, datetime

import pytest

from tests.support.home import git, repository
from tests.support.transcripts import Claude, Codex

URL = "https://example.com/tea/kettle.git"


def checkout(path, url=None):
    repository(path)
    git(path, "commit", "--allow-empty", "-m", f"Tell {path} from other repositories")
    if url:
        git(path, "remote", "add", "origin", url)
    return path


def codex(id, cwd, url=URL):
    return Codex(id, cwd, git={"repository_url": url}).say().count(5)


def test_a_removed_worktree_belongs_to_the_repository_with_its_remote(home):
    home.add(codex("a", home.path / ".codex/worktrees/9f3c/kettle/src"))
    home.add(codex("b", "/elsewhere/task-7"), codex("c", "/gone/pot", "git@example.com:tea/pot"))
    assert sorted(home.rows("project").values()) == [1, 2]
    main = checkout(home.path / "kettle", "git@example.com:Tea/kettle")
    home.add(Claude(cwd=main).turn())
    assert home.rows("project") == {str(main): 3, "/gone/pot": 1}


def test_a_removed_worktree_does_not_belong_to_another_repository_around_it(home):
    other = checkout(home.path / "other", "https://example.com/tea/other")
    main = checkout(home.path / "kettle", URL)
    home.add(codex("a", other / "tmp/task"), codex("b", main), codex("c", main / "gone"))
    assert home.rows("project") == {str(main): 3}


def test_a_moved_checkout_has_its_history_before_any_new_session(home):
    old = checkout(home.path / "kettle")
    home.add(Claude(cwd=old).read("a.py").turn())
    before = home.run("audit", cwd=old, days=0)
    new = old.rename(home.path / "renamed")
    after = home.run("audit", cwd=new, days=0)
    assert (after["totals"], after["ledger"]) == (before["totals"], before["ledger"])
    assert home.rows("project") == {str(new): 2}
    assert home.totals(repo=str(old))["requests"] == 2


def test_two_clones_stay_apart_while_both_exist(home):
    first, second = (checkout(home.path / name, URL) for name in ("first", "second"))
    home.add(Claude("a", first).turn(), Claude("b", second).turn())
    assert len(home.rows("project")) == 2
    away = first.rename(home.path / "unmounted")
    assert home.rows("project") == {str(second): 2}
    away.rename(first)
    assert len(home.rows("project")) == 2


def test_a_store_from_another_home_joins_the_same_folder_in_this_one(home):
    home.add(Claude("a", "/home/nobody-here/code/kettle").turn())
    home.add(Claude("b", "/home/nobody-here/work/kettle").turn())
    home.totals()
    here = checkout(home.path / "code/kettle")
    assert home.totals(repo=str(here))["requests"] == 1


def test_forgetting_follows_a_move_and_spares_what_joins_later(home):
    first, second = (checkout(home.path / name, URL) for name in ("first", "second"))
    home.add(Claude("a", first).turn(), Claude("b", second).turn())
    home.cli("forget", "--project", second, "--yes")
    shutil.rmtree(first)
    assert home.rows("session", reingest=True) == {"a": 1}
    home.cli("forget", "--project", second, "--yes")
    checkout(first, URL)
    assert home.rows("session", reingest=True) == {}


@pytest.mark.parametrize("urls", [(URL, "https://example.com/tea/pot"), (None, None), (None, URL)])
def test_another_repository_in_a_deleted_ones_folder_starts_its_own_history(home, urls):
    folder = checkout(home.path / "app", urls[0])
    home.add(Claude("old", folder).turn().turn())
    home.totals()
    shutil.rmtree(folder)
    repository(folder)
    git(folder, "commit", "--amend", "--allow-empty", "-m", "Something else")
    if urls[1]:
        git(folder, "remote", "add", "origin", urls[1])
    assert home.totals(repo=str(folder))["requests"] == 0
    home.add(Claude("new", folder).turn())
    assert home.rows("project", reingest=True) == {f"{folder} (replaced)": 2, str(folder): 1}
    home.cli("forget", "--project", f"{folder} (replaced)", "--yes")
    assert home.rows("session", reingest=True) == {"new": 1}


def test_a_replaced_repository_gets_its_history_back_where_it_turns_up(home):
    folder = checkout(home.path / "app", URL)
    home.add(Claude("old", folder).turn())
    home.totals()
    moved = folder.rename(home.path / "kettle")
    checkout(home.path / "pot", "https://example.com/tea/pot").rename(folder)
    assert home.totals(repo=str(folder))["requests"] == 0
    assert home.totals(repo=str(moved))["requests"] == 1


def test_a_session_that_was_not_read_before_a_replacement_belongs_to_the_earlier_one(home):
    folder = checkout(home.path / "app", URL)
    home.add(Claude("read", folder).turn())
    home.totals()
    home.add(Claude("unread", folder, at=datetime.now(UTC).isoformat()).turn())
    shutil.rmtree(folder)
    checkout(home.path / "pot", "https://example.com/tea/pot").rename(folder)
    os.utime(folder / ".git/description", (later := time.time() + 60, later))
    assert home.rows("project") == {f"{folder} (replaced)": 2}


@pytest.mark.parametrize("change", ["renamed", "cloned again", "rewritten", "begun again"])
def test_the_same_project_keeps_its_folders_history(home, change):
    folder = checkout(home.path / "app", URL if change in ("renamed", "cloned again") else None)
    home.write("app/lid.py", "")
    home.add(Claude("old", folder).turn())
    home.totals()
    if change == "renamed":
        git(folder, "remote", "set-url", "origin", "https://example.org/urn/samovar")
    elif change == "cloned again":
        git(home.path, "clone", folder.rename(home.path / "elsewhere"), "app")
    elif change == "rewritten":
        git(folder, "commit", "--amend", "--allow-empty", "-m", "Reworded")
        git(folder, "reflog", "expire", "--expire=now", "--all")
        git(folder, "gc", "--prune=now")
    else:
        shutil.rmtree(folder / ".git")
        git(folder, "init")
    home.add(Claude("new", folder).turn())
    assert home.rows("project") == {str(folder): 2}

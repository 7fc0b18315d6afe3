"""A path that has changed in any way must be in doubt, and one that has not should not be."""

import mmap
import os
import random
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from agentctx.contextlayer import watch
from agentctx.contextlayer.watch import Watch
from agentctx.ingest import inotify

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")

FILES = {"top", "a/one", "a/b/two", "a/b/three", "c/b/two"}
PATHS = {"", "a", *FILES}


def fill(root):
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


@pytest.fixture
def root(tmp_path):
    fill(root := tmp_path / "above/root")
    if not inotify._is_local(bytes(root)):
        pytest.skip("the temporary folder is on a file system that is not watched")
    return root


def settled(root):
    watching = Watch(root)
    assert watching.in_doubt(PATHS) == PATHS
    return watching


def test_only_what_was_written_is_in_doubt_and_only_once(root):
    watching = settled(root)
    (root / "a/one").read_text()
    assert watching.in_doubt(PATHS) == set()
    (root / "a/b/two").write_text("new")
    assert watching.in_doubt(PATHS) == {"a/b/two"}
    (root / "a/new").mkdir()
    assert watching.in_doubt(PATHS) == {"a"}
    assert watching.in_doubt(PATHS) == set()


def test_a_write_through_a_link_from_outside_or_through_memory_is_seen(root, tmp_path):
    watching = settled(root)
    os.link(root / "a/b/two", tmp_path / "outside")
    watching.in_doubt(PATHS)
    (tmp_path / "outside").write_text("new")
    with open(root / "a/b/three", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
        memory[:1] = b"x"
    assert watching.in_doubt(PATHS) == {"a/b/two", "a/b/three"}


def test_all_is_in_doubt_when_a_folder_above_the_root_is_replaced(root, tmp_path):
    watching = settled(root)
    root.parent.rename(tmp_path / "aside")
    fill(root)
    assert watching.in_doubt(PATHS) == PATHS


def test_all_is_in_doubt_when_the_queue_overflows(root):
    watching = settled(root)
    most = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if most > 100_000:
        pytest.skip("the queue is too long to fill quickly")
    for _ in range(most // 2 + 1):
        os.utime(root / "top")  # The file and its folder get an event each.
    assert watching.in_doubt(PATHS) == PATHS


@pytest.mark.parametrize("setting", [(inotify, "_LOCAL", {}), (watch, "SHARE", 0)])
def test_what_cannot_be_watched_is_in_doubt_every_time(root, monkeypatch, setting):
    monkeypatch.setattr(*setting)
    assert settled(root).in_doubt(PATHS) == PATHS


def test_no_more_watches_are_taken_than_are_allowed(root, monkeypatch):
    monkeypatch.setattr(watch, "_allowance", lambda: 4)
    assert len(PATHS) - 4 <= len(settled(root).in_doubt(PATHS)) < len(PATHS)


def contents(root):
    return {name: (root / name).read_text() for name in FILES if (root / name).is_file()}


@pytest.mark.parametrize("seed", range(40))
def test_no_change_of_contents_escapes(root, seed):
    chance, watching = random.Random(seed), settled(root)
    changes = [
        lambda one, _: one.write_text(str(chance.random())),
        lambda one, _: one.unlink(),
        lambda one, _: shutil.rmtree(one),
        lambda one, _: one.mkdir(),
        lambda one, other: one.replace(other),
        lambda one, other: one.symlink_to(other),
        lambda one, other: one.hardlink_to(other),
        lambda *_: fill(root),
    ]
    places = [root / name for name in sorted({*FILES, "a", "a/b", "c", "c/b", "spare"})]
    for _ in range(30):
        before = contents(root)
        for change in chance.choices(changes, k=3):
            with suppress(OSError):
                change(*chance.sample(places, 2))
        after = contents(root)
        # A link's own contents are never read.
        changed = {n for n in FILES if before.get(n) != after.get(n)}
        assert {n for n in changed if not (root / n).is_symlink()} <= watching.in_doubt(PATHS)

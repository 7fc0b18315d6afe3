"""A scan that goes by file events has the result of a full one."""

import os
import random
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from agentctx.ingest import discovery, inotify
from agentctx.ingest.discovery import Root
from agentctx.ingest.watched import Watched

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="inotify is Linux's")


@pytest.fixture
def watched():
    yield (watched := Watched())
    for tree in watched._trees.values():
        tree.events.close()


def append(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write("{}\n")


def relink(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def change_something(top, chance):
    """Names are few, so that paths are used again after their files and folders have moved."""

    def folder():
        base = top / chance.choice(["above/root", "above/root", "outside"])
        return base.joinpath(*chance.choices("ab", k=chance.randrange(3)))

    def file():
        return folder() / chance.choice(["s.jsonl", "t.jsonl", "z.jsonl.zst", "x.db", "x.db-wal"])

    changes = [
        *[lambda: append(file())] * 8,
        lambda: append(chance.choice([*top.rglob("*.jsonl"), file()])),
        lambda: file().write_text(""),
        lambda: os.utime(file(), (1, chance.randrange(9))),
        lambda: file().unlink(),
        lambda: file().rename(file()),
        lambda: folder().rename(folder()),
        lambda: shutil.rmtree(folder()),
        lambda: relink(folder(), folder()),
        lambda: relink(file(), file()),
        lambda: (top / "above").rename(top / f"was-{chance.random()}"),
    ]
    with suppress(OSError):
        chance.choice(changes)()


@pytest.mark.parametrize("agent", ["claude", "opencode"])
@pytest.mark.parametrize("refused", [0, 0.3])
def test_any_changes_are_seen_at_once(tmp_path, watched, monkeypatch, agent, refused):
    chance, watch = random.Random(23), inotify.Inotify.watch
    monkeypatch.setattr(  # As when the system's watches have run out.
        inotify.Inotify,
        "watch",
        lambda *given: None if chance.random() < refused else watch(*given),
    )
    roots, sizes = [Root(agent, f"{tmp_path}/above/root"), Root(agent, f"{tmp_path}/none")], set()
    for _ in range(200):
        for _ in range(chance.choice([1, 1, 4])):
            change_something(tmp_path, chance)
        found = watched.scan(roots, False)
        assert found == discovery.full_scan(roots)
        sizes.add(len(found.files))
    assert max(sizes) >= 2


@pytest.fixture
def roots(tmp_path, watched):
    for number in range(5):
        append(tmp_path / f"root/{number}.jsonl")
    watched.scan(roots := [Root("claude", f"{tmp_path}/root")], False)
    return roots


def test_only_a_written_transcript_is_looked_at(tmp_path, watched, roots, monkeypatch):
    if not inotify._is_local(bytes(tmp_path)):
        pytest.skip("the temporary folder is not on a local file system")
    append(tmp_path / "root/3.jsonl")
    looked_at, real = [], os.stat
    with monkeypatch.context() as patch:
        for name in ("stat", "lstat"):
            patch.setattr(
                os, name, lambda path, **more: looked_at.append(path) or real(path, **more)
            )
        found = watched.scan(roots, False)
        assert watched.scan(roots, False) is found
    assert found == discovery.full_scan(roots)
    assert [os.path.basename(p) for p in map(os.fsdecode, looked_at) if ".jsonl" in p] == [
        "3.jsonl"
    ]


def test_a_write_is_seen_after_the_queue_has_overflowed(tmp_path, watched, roots):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with open(tmp_path / "root/a", "wb", 0) as one, open(tmp_path / "root/b", "wb", 0) as other:
        watched.scan(roots, False)
        for _ in range(room // 2 + 1):
            one.write(b"."), other.write(b".")
    append(tmp_path / "root/3.jsonl")
    assert watched.scan(roots, False) == discovery.full_scan(roots)


def test_a_write_through_a_hard_link_is_seen(tmp_path, watched, roots):
    os.link(tmp_path / "root/3.jsonl", tmp_path / "copy")
    watched.scan(roots, True)
    append(tmp_path / "copy")
    assert watched.scan(roots, False) == discovery.full_scan(roots)

import shlex

import pytest

from tests.faults.disks import Disk
from tests.support.home import until
from tests.support.transcripts import Claude, mixed_history

pytestmark = pytest.mark.slow


def long_session(name, turns=1500):
    session = Claude(name)
    for number in range(turns):
        session.read(f"file{number}.py", size=40)
    return session


@pytest.mark.parametrize("leaving", [0, 40_000, 150_000])
def test_a_full_disk_loses_nothing(home, leaving):
    """It fills up before the store is opened, or at two points in the writing."""
    disk, clean = Disk(home, home.folders.data), home.another()
    home.add(*mixed_history())
    disk.cli("usage")
    for gone in mixed_history():  # From here on, only the store has them.
        (home.path / gone.name).unlink()
    home.add(long_session("more"))
    clean.add(*mixed_history(), long_session("more"))
    disk.fill(leaving)
    assert f"disk that holds {home.store} is full" in disk.cli("usage", code=1).stderr
    disk.make_room()
    assert disk.json("usage", "--by", "session")["rows"] == clean.run("usage", by="session")["rows"]
    disk.shell('mount -o remount,size=99m "$0"')  # Or `doctor` stops at the lack of room.
    assert "Intact" in disk.cli("doctor", "--only", "store").stdout


def test_the_daemon_catches_up_when_space_returns(home):
    disk = Disk(home, home.folders.data)
    home.add(Claude().turn())
    daemon = disk.start_daemon()
    until(lambda: "read transcripts" in home.log())
    disk.fill()
    home.add(long_session("more"))
    until(
        lambda: any("job=ingest" in line and "is full" in line for line in home.log().split("\n"))
    )
    disk.make_room()
    until(lambda: disk.stored() == 1501)
    assert (daemon.poll(), "Traceback" in home.log()) == (None, False)


def test_a_log_that_cannot_be_written_stops_nothing(home):
    disk = Disk(home, home.folders.logs)
    disk.fill()
    with (home.path / "terminal").open("w") as terminal:
        home.start_daemon(program=disk.program, stderr=terminal)
    home.add(Claude().turn())
    until(lambda: home.stored() == 1)
    assert disk.log() == ""
    disk.make_room()
    home.configure("[roots")
    until(lambda: "is not valid" in disk.log())
    assert "Traceback" not in (home.path / "terminal").read_text()


def test_a_repository_on_a_full_disk_keeps_its_files_whole(home, project):
    def files():
        return {path.name: path.read_bytes() for path in disk.seen(project.own("")).iterdir()}

    project.init().commit({"kettle/spout.py": "def pour():\n    pass\n"})
    kept = shlex.quote(str(project.root.rename(home.path / "kept")))
    disk = Disk(home, project.root, f'mount -t tmpfs -o size=6m disk "$0" && cp -r {kept}/. "$0"')
    before = files()
    disk.fill()
    assert "No space left" in disk.cli("sync", cwd=project.root, code=1).stderr
    assert "No space left" in disk.cli("decide", "Use gas", cwd=project.root, code=1).stderr
    disk.start_daemon()
    until(lambda: "No space left" in home.log())
    until(lambda: files() == before)  # The daemon's draft is there for a moment at each try.
    disk.make_room()
    until(lambda: "pour" in disk.seen(project.own("SYMBOLS.md")).read_text())
    assert files().keys() == before.keys()

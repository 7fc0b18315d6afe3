"""What a terminal, a script or a settings file may really give a command."""

import json
import subprocess

import psutil
import pytest

from tests.support.home import PROGRAM
from tests.support.transcripts import Claude


@pytest.mark.parametrize("size", ["0", "1", "²"])
def test_a_terminal_of_unknown_size_gets_the_usual_output(home, size):
    home.add(Claude().turn())
    for args in (["usage"], ["usage", "--help"]):
        assert (
            home.cli(*args, env={"COLUMNS": size, "LINES": size}).stdout == home.cli(*args).stdout
        )


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_is_one_that_nobody_reads(home, closed):
    home.add(Claude().turn())
    line = f'"$0" usage {closed} && "$0" usage --json {closed}'
    done = subprocess.run(["sh", "-c", line, PROGRAM], env=home.env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"") and home.stored() == 1


@pytest.mark.parametrize(
    ("setting", "variable", "offset"),
    [
        ("UTC+2", "", "+02:00"),
        ("gmt-3:30", "", "-03:30"),
        ("+0545", "", "+05:45"),
        ("UTC+2", "UTC+2", "-02:00"),  # As `date` reads the variable.
    ],
)
def test_an_offset_in_the_settings_is_ahead_as_people_mean_it(home, setting, variable, offset):
    home.add(Claude().turn())
    home.configure(f'timezone = "{setting}"')
    exported = home.cli("export", "--format", "jsonl", env={"TZ": variable}).stdout
    assert json.loads(exported)["time"].endswith(offset)
    assert home.run("status", env={"TZ": variable})["next_digest"].endswith(offset)


@pytest.mark.parametrize("zone", ["CET+1", "UTC+25", "UTC+2:10"])
def test_an_offset_that_is_unclear_is_refused(home, zone):
    assert "such as UTC+2" in home.cli("config", "set", "timezone", zone, code=2).stderr


def test_a_viewer_that_the_notify_command_opens_is_left_running(home):
    home.add(Claude().turn())
    home.configure('[notify]\ndesktop = false\ncommand = "sleep 999 & echo $! > pid"')
    assert home.run("digest", days=0, send=True)["deliveries"] == {"command": None}
    viewer = psutil.Process(int((home.path / "pid").read_text()))
    assert viewer.status() != "zombie"
    viewer.kill()

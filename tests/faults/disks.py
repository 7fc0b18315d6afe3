"""Real mounts, in a namespace that only the commands of one test enter."""

import json
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.doctor.support import unshare
from tests.support.home import PROGRAM, until


class Disk:
    """`mounting` is a shell command, in which $0 is the folder."""

    def __init__(self, home, folder, mounting='mount -t tmpfs -o size=6m disk "$0"'):
        self._home, self.folder = home, folder
        folder.mkdir(parents=True, exist_ok=True)
        script = f"{mounting} && echo mounted && exec cat"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holder = home.spawn("sh", "-c", script, folder, program=unshare("-Urm"), **pipes)
        if not holder.stdout.readline():
            pytest.skip("cannot mount here")
        self._root = Path(f"/proc/{holder.pid}/root")
        self._enter = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        self.program = [*self._enter, "env", "-C", home.path, PROGRAM]

    def seen(self, path):
        """The path by which the test reaches what the commands see."""
        return self._root / path.relative_to("/")

    def fill(self, leaving=0):
        with self.seen(self.folder / "filler").open("ab", buffering=0) as file:
            with suppress(OSError):
                while file.write(bytes(1 << 16)):
                    pass
            file.truncate(file.tell() - leaving)

    def make_room(self):
        self.seen(self.folder / "filler").unlink()

    def shell(self, script, code=0):
        command = [*self._enter, "sh", "-c", script, self.folder]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr and "unexpected" not in done.stderr
        return done

    def cli(self, *args, cwd=None, code=0):
        return self.shell(
            shlex.join(map(str, ["env", "-C", cwd or self._home.path, PROGRAM, *args])), code
        )

    def json(self, *args):
        return json.loads(self.cli(*args, "--json").stdout)

    def stored(self):
        return self.json("daemon", "status")["requests"]

    def log(self):
        path = self.seen(self._home.folders.log)
        return path.read_text() if path.exists() else ""

    def start_daemon(self, **more):
        daemon = self._home.spawn("daemon", "run", program=self.program, **more)
        until(lambda: "event=listening" in self.log())
        return daemon

"""A real PostgreSQL on a loopback port of its own, which asks for a password."""

import glob
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

PASSWORD = "kettle-on-9"
_FOLDERS = sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)
INITDB = shutil.which("initdb", path=os.pathsep.join([*_FOLDERS, os.environ.get("PATH", "")]))


class Postgres:
    def __init__(self, *settings):
        self.folder = Path(tempfile.mkdtemp(prefix="agentctx-pg-"))
        self._settings, self._process = settings, None
        self._user = {}
        (secret := self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.folder, secret):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        options = "-D data -U owner -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
        assert self._spawn("initdb", *options.split()).wait() == 0
        self.start()

    def _spawn(self, program, *args):
        with open(self.folder / "log", "a") as log:
            command = [Path(INITDB).with_name(program), *args]
            return subprocess.Popen(
                command, cwd=self.folder, env={}, stdout=log, stderr=log, **self._user
            )

    def start(self):
        settings = [f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories="]
        flags = [f"--{each}" for each in (*settings, *self._settings)]
        self._process = self._spawn("postgres", "-D", "data", *flags)
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self._process.poll() is None:
            with suppress(psycopg.OperationalError):
                return self.sql("SELECT 1")
            time.sleep(0.05)
        raise AssertionError((self.folder / "log").read_text())

    def kill(self):
        """Every process at once, as a power cut would."""
        main = psutil.Process(self._process.pid)
        main.suspend()
        children = main.children()
        for each in [*children, main]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self._process.wait()
        while any(map(_is_alive, children)):
            time.sleep(0.01)

    def close(self):
        if self._process.poll() is None:
            self._process.send_signal(3)  # Its immediate shutdown, which frees shared memory.
            self._process.wait()
        shutil.rmtree(self.folder)

    def url(self, database="postgres", user="owner"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    def database(self):
        self.sql(f"CREATE DATABASE {(name := f'team_{uuid.uuid4().hex}')}")
        return self.url(name)

    def connect(self, url=None):
        return psycopg.connect(url or self.url(), password=PASSWORD, autocommit=True)

    def sql(self, query, url=None):
        with self.connect(url) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else None


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False

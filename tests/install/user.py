"""Someone who is not root, has an empty home, and installs agentctx in one of the usual ways."""

import os
import select
import shlex
import subprocess
import time
from pathlib import Path

UID = 61234  # The sandbox's. No account has it.
AS_USER = {"user": UID, "group": UID, "extra_groups": []} if os.getuid() == 0 else {}


def hand_over(folder):
    if AS_USER:
        subprocess.run(["chown", "-R", f"{UID}:{UID}", folder], check=True)


class User:
    def __init__(self, home, installers, registry):
        """`installers` is a folder with uv and pipx, and their caches."""
        self.home, self.program = Path(home), Path(home, ".local/bin/agentctx")
        self.env = {"HOME": str(home), "LANG": "C.UTF-8", "AGENTCTX_OFFLINE": "1"}
        self.env["PATH"] = f"{installers}/bin:/usr/bin:/bin"
        caches = {"PIP_CACHE_DIR": f"{installers}/pip", "UV_CACHE_DIR": f"{installers}/uv"}
        # Most of pip's time would go on compiling modules that are never imported.
        self._registry = registry | caches | {"UV_PYTHON_DOWNLOADS": "never", "PIP_COMPILE": "no"}
        hand_over(home)

    def run(self, *command, env=None, code=0):
        done = subprocess.run(
            command,
            cwd=self.home,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=500,
            **AS_USER,
        )
        said = done.stdout + done.stderr
        assert done.returncode == code, f"{shlex.join(map(str, command))}\n{said}"
        return said

    def agentctx(self, *args, **more):
        return self.run(self.program, *args, **more)

    def watch(self, args, until):
        """Runs agentctx on a terminal, and presses q once it has shown this."""
        ours, theirs = os.openpty()
        env = self.env | {"TERM": "xterm", "COLUMNS": "120", "LINES": "40"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        command, shown = [self.program, *args], b""
        process = subprocess.Popen(command, cwd=self.home, env=env, **streams, **AS_USER)
        try:
            while until not in shown:
                assert select.select([ours], [], [], 90)[0], shown[-2000:]
                shown += os.read(ours, 1 << 16)
            os.write(ours, b"q")
            deadline = time.monotonic() + 60
            while process.poll() is None and time.monotonic() < deadline:
                if select.select([ours], [], [], 0.1)[0]:
                    os.read(ours, 1 << 16)
            assert process.returncode == 0
        finally:
            process.kill()
            process.wait()
            os.close(ours)
            os.close(theirs)

    def fetch(self, *command):
        """Only installers get the registry's settings."""
        return self.run(*command, env=self._registry)

    def install(self, installer, source, python):
        if installer == "pipx":  # By itself, it would use the uv that is beside it.
            self.fetch("pipx", "install", "--backend", "pip", "--python", python, source)
        elif installer == "pipx-uv":
            self.fetch("pipx", "install", "--backend", "uv", "--python", python, source)
        elif installer == "uv-tool":
            self.fetch("uv", "tool", "install", "--python", python, source)
        else:
            venv = self.home / "my venv"
            self.program = venv / "bin/agentctx"
            if installer == "pip":
                self.fetch(python, "-m", "venv", venv)
                self.fetch(venv / "bin/python", "-m", "pip", "install", source)
            else:
                self.fetch("uv", "venv", "--python", python, venv)
                self.fetch("uv", "pip", "install", "--python", venv, source)

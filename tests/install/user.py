"""Someone who is not root, has an empty home, and installs agentctx in one of the usual ways."""

import ast
import os
import select
import shlex
import subprocess
import sys
import time
from pathlib import Path

UID = 61234  # The sandbox's. No account has it.
AS_USER = {"user": UID, "group": UID, "extra_groups": []} if os.getuid() == 0 else {}
_PREFIXES = "PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"


def registry_settings():
    """How this machine reaches its package index, as variables. Nothing else is passed on."""
    listed = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    found = {}
    for key, _, value in (line.partition("=") for line in listed.splitlines()):
        if (name := key.rpartition(".")[2]) in ("index-url", "cert", "proxy", "trusted-host"):
            found["PIP_" + name.upper().replace("-", "_")] = ast.literal_eval(value)
    if "PIP_INDEX_URL" in found:
        found["UV_DEFAULT_INDEX"] = found["PIP_INDEX_URL"]
    if "PIP_CERT" in found:
        found["SSL_CERT_FILE"] = found["PIP_CERT"]
    return found | {k: v for k, v in os.environ.items() if k.upper().startswith(_PREFIXES)}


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
        self._registry = registry | caches | {"UV_PYTHON_DOWNLOADS": "never"}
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

"""Scenarios that need real system programs run as scripts inside `sandbox`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.system import staging


@pytest.fixture(scope="session")
def stage():
    """agentctx installed as a user would have it, where the sandbox's user can read it."""
    if os.getuid() != 0 or sys.platform != "linux":
        pytest.skip("the sandbox needs Linux and root")
    with tempfile.TemporaryDirectory(prefix="agentctx-", dir="/var/tmp") as name:
        folder = Path(name)
        staging.fill(folder)
        yield folder


@pytest.fixture(scope="session")
def agents(stage):
    staging.install(stage, *staging.AGENTS)


@pytest.fixture
def play(stage):
    def run(script, *args, wrapper=()):
        command = [stage / "sandbox", *wrapper, stage / "venv/bin/python", stage / script, *args]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=400
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run

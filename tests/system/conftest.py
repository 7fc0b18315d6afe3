"""Scenarios that need real system programs run as scripts inside `sandbox`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.install.user import hand_over
from tests.support.packages import make_venv

HERE = Path(__file__).resolve().parent
AGENTS = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3"]


@pytest.fixture(scope="session")
def stage():
    """agentctx installed as a user would have it, where the sandbox's user can read it."""
    if os.getuid() != 0 or sys.platform != "linux":
        pytest.skip("the sandbox needs Linux and root")
    with tempfile.TemporaryDirectory(prefix="agentctx-", dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        make_venv(folder / "venv", HERE.parents[1])
        hand_over(folder / "venv")  # So that the user can keep the bytecode of what it imports.
        shutil.copytree(HERE / "scenarios", folder, dirs_exist_ok=True)
        shutil.copy(HERE / "sandbox", folder)
        shutil.copy(HERE.parent / "support/transcripts.py", folder)
        yield folder


@pytest.fixture(scope="session")
def agents(stage):
    subprocess.run(
        ["npm", "install", "--no-audit", "--no-fund", "--prefix", stage, *AGENTS], check=True
    )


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

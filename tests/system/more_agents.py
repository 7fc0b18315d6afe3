"""Installs the real agents that only the metered lab runs. Import the fixture where it is used."""

import subprocess

import pytest

PACKAGES = ["@google/gemini-cli@0.72.0", "opencode-ai@1.19.5"]


def install(folder, *packages):
    flags = ["--no-audit", "--no-fund", "--prefer-offline", "--prefix", folder]
    subprocess.run(["npm", "install", *flags, *packages], check=True)


@pytest.fixture(scope="session")
def more_agents(stage):
    if not (stage / "more/node_modules/.bin/opencode").exists():
        install(stage / "more", *PACKAGES)

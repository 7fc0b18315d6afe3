import json

import pytest

from agentctx.connect import settings_file, user_files
from agentctx.core.caller import Caller
from agentctx.ingest import parsers
from agentctx.ingest.sources import layers
from agentctx.ingest.sources.tuning import Blocked, Change, Where


class Agent:
    """An agent's settings in a scratch home, with a project in `app` and system files in `root`."""

    def __init__(self, home, key, model, version):
        self.home, self.tuner, self.env = home, parsers.settings(key), {}
        self.model, self.version, self.project = model, version, home.path / "app"
        self.project.mkdir(exist_ok=True)

    def write(self, name, content):
        plain = isinstance(content, str | bytes)
        return self.home.write(name, content if plain else json.dumps(content))

    def where(self, everywhere):
        caller = Caller(str(self.project), str(self.home.path), self.env)
        return Where(caller, None if everywhere else str(self.project))

    def in_force(self, everywhere=False):
        return self.tuner.in_force(self.where(everywhere), self.model, self.version)

    def change(self, wish, everywhere=False):
        return self.tuner.change(self.where(everywhere), wish, self.model, self.version)

    def grant(self, wish, everywhere=False):
        """Make the change, and return what its file then holds."""
        change = self.change(wish, everywhere)
        assert isinstance(change, Change), change
        data = settings_file.applied(change.path, user_files.read(change.path), change.settings)
        user_files.write(change.path, data)
        return settings_file.parsed(change.path, data)

    def refusal(self, wish, everywhere=False):
        found = self.change(wish, everywhere)
        assert isinstance(found, Blocked), found
        return found.reason


@pytest.fixture
def agent(home, monkeypatch):
    def made(key, model="", version=""):
        own = home.another()
        monkeypatch.setattr(layers, "ROOT", own.path / "root")
        monkeypatch.setattr(layers.sys, "platform", "linux")
        return Agent(own, key, model, version)

    return made

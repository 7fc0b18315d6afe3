"""A clone's config.toml is refused by name, or leads to no file outside the clone or in .git."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from agentctx.contextlayer import config, targets
from agentctx.contextlayer.workspace import Workspace
from agentctx.core.caller import Caller
from agentctx.core.errors import AgentctxError
from agentctx.core.folders import Folders
from agentctx.core.settings import Settings
from agentctx.operations.reading import policy_choice

CONFIG = b"""\
output = {temp_file = "out.txt", byte_cap = 1}
[sync]
exclude = ["a/**/[!b-c]*", "./d/"]
[reading]
policy = "a/../mine.yaml"
[task]
default_target = "acme,all"
[targets.acme]
file = "docs/../ACME.md"
indicator = "./.git/x"
"""


def seeds():
    odd = b'[targets]\na.file = "~/\\u0000.md"\nb = 1\n[models]\nmodel = "x"\n'
    return [config.TEMPLATE.replace("\n# ", "\n").partition("\n")[2].encode(), CONFIG, odd]


def check(data):
    with tempfile.TemporaryDirectory() as scratch:
        home = os.path.realpath(scratch)
        root = Path(home, "clone")
        (root / ".ai-context").mkdir(parents=True)
        (root / ".ai-context/config.toml").write_bytes(data)
        caller, folders = Caller(str(root), home, {}), Folders(*[Path(home)] * 4)
        workspace = Workspace(str(root), caller, Settings(), folders)
        try:
            assert all(len(each) < 300 for each in workspace.warnings)
        except AgentctxError as error:
            assert str(error).startswith(".ai-context/config.toml is not valid: ")
            return
        assert not workspace.includes(".ai-context/config.toml")
        with suppress(AgentctxError):
            assert (
                policy_choice.chosen(workspace).name in policy_choice.SHIPPED
            )  # It holds no other.
        for wanted in (workspace.settings.task.default_target, *workspace.settings.targets):
            with suppress(AgentctxError):
                for name in targets.chosen(workspace, wanted):
                    file = targets.deliver(workspace, name, "The brief")
                    assert workspace.path(file).is_relative_to(root)
                    assert "The brief" in workspace.text(file)
        assert os.listdir(home) == ["clone"] and not (root / ".git").exists()
        assert os.listdir(root / ".ai-context") == ["config.toml"]

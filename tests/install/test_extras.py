"""The command that adds an extra, for each trace that an installer leaves."""

import json
import os
import shlex
import sys

import pytest

from agentctx.core import extras
from agentctx.core.errors import AgentctxError

METADATA = """Name: agentctx-daemon
Version: 1
Requires-Dist: rich<16
Requires-Dist: textual<9,>=8.2; extra == 'ui'
Requires-Dist: pyarrow; extra == 'parquet'
"""
RECEIPT = """[tool]
requirements = [
    { name = "agentctx-daemon", extras = ["team"], git = "https://example.invalid/a" },
    { name = "httpx", extras = ["socks"], specifier = ">=1" },
    { name = "truststore" },
]
"""
GIT = {"url": "https://example.invalid/a", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}
FROM_GIT = "agentctx-daemon[ui] @ git+https://example.invalid/a@v1"
PIP = [sys.executable, "-m", "pip", "install"]
UV_PIP = ["uv", "pip", "install", "--python", sys.executable]


@pytest.fixture
def advice(home, monkeypatch):
    def given(origin, installer="pip", files=()):
        record = {"METADATA": METADATA, "INSTALLER": installer}
        record |= {"direct_url.json": json.dumps(origin)} if origin else {}
        for name, text in record.items():
            home.write(f"env/site/agentctx_daemon-1.dist-info/{name}", text)
        for name, text in files:
            home.write(f"env/{name}", text)
        monkeypatch.syspath_prepend(home.path / "env/site")
        with monkeypatch.context() as patch:
            patch.setattr(sys, "prefix", str(home.path / "env"))
            return shlex.split(extras.install_command("ui"))

    return given


@pytest.mark.parametrize(
    ("installer", "files", "start"),
    [
        ("pip", [], PIP),
        ("uv", [], UV_PIP),
        ("uv", [("pipx_metadata.json", "{}")], ["pipx", "runpip", "env", "install"]),
    ],
)
def test_each_installer_is_given_the_source_and_its_revision(advice, installer, files, start):
    assert advice(GIT, installer, files) == [*start, FROM_GIT]


def test_a_uv_tool_keeps_its_python_its_extras_and_its_other_packages(advice):
    assert advice(GIT, "uv", [("uv-receipt.toml", RECEIPT)]) == [
        *("uv", "tool", "install", "--force", "--python", os.path.realpath(sys.executable)),
        *("--with=httpx[socks]>=1", "--with=truststore", FROM_GIT.replace("[ui]", "[team,ui]")),
    ]


def test_a_local_git_url_has_the_host_that_an_old_pip_needs(advice, home):
    origin = {"url": home.path.as_uri(), "vcs_info": {"vcs": "git"}}
    assert advice(origin) == [*PIP, f"agentctx-daemon[ui] @ git+file://localhost{home.path}"]


def test_an_editable_checkout_stays_editable(advice, home):
    (checkout := home.path / "Zoë's code").mkdir()
    origin = {"url": checkout.as_uri(), "dir_info": {"editable": True}}
    assert advice(origin) == [*PIP, "--editable", f"{checkout}[ui]"]


@pytest.mark.parametrize("origin", [None, {"url": "file:///gone/a.whl", "archive_info": {}}])
def test_without_a_source_the_packages_themselves_are_named(advice, origin):
    assert advice(origin) == [*PIP, "textual<9,>=8.2"]
    assert advice(origin, "uv", [("uv-receipt.toml", RECEIPT)]) == [*UV_PIP, "textual<9,>=8.2"]


def test_a_missing_module_names_the_command():
    assert extras.need("json", "ui") is json
    with pytest.raises(AgentctxError, match=r"needs the ui extra\. Add it: .* install .*\[ui\]"):
        extras.need("no_such_module", "ui")

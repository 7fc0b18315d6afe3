import pytest

from agentctx.core.agent_traits import UNLIMITED
from agentctx.ingest.sources import tuning as t

USER, PROJECT = ".gemini/settings.json", "app/.gemini/settings.json"


@pytest.fixture
def gemini(agent):
    return agent("gemini", "gemini-3.1-pro-preview")


@pytest.mark.parametrize(
    ("rules", "env", "trusted"),
    [
        ({}, {}, False),
        ({"": "TRUST_FOLDER"}, {}, True),
        ({"other": "TRUST_PARENT"}, {}, True),
        ({"": "TRUST_FOLDER", "app": "DO_NOT_TRUST"}, {}, False),
        ({}, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, True),
        ({"app": "TRUST_FOLDER"}, {"GEMINI_CLI_TRUST_WORKSPACE": "false"}, False),
    ],
)
def test_a_projects_file_counts_only_in_a_trusted_folder(gemini, rules, env, trusted):
    gemini.env |= env
    gemini.write(
        ".gemini/trustedFolders.json", {str(gemini.home.path / p): rules[p] for p in rules}
    )
    gemini.write(PROJECT, '// Ours\n{"tools": {"truncateToolOutputThreshold": 0}}')
    assert gemini.in_force().cap == (UNLIMITED if trusted else None)
    assert isinstance(gemini.change(t.Cap(8000)), t.Change if trusted else t.Blocked)


def test_an_experiment_that_replaces_compaction_is_named(gemini):
    gemini.write(USER, {"experimental": {"contextManagement": True}})
    assert "`experimental.contextManagement`" in gemini.refusal(t.Compact(100_000), everywhere=True)


def test_a_system_file_that_anyone_can_write_is_skipped(gemini):
    path = gemini.write("root/etc/gemini-cli/settings.json", {"model": {"compressionThreshold": 1}})
    path.chmod(0o666)
    assert not gemini.in_force().never_compacts


def test_every_way_of_turning_a_server_off_counts(gemini):
    servers = {name: {} for name in ("Toggled", "excluded", "unlisted", "kept")}
    lists = {"allowed": ["Toggled", "excluded", "kept"], "excluded": ["excluded"]}
    gemini.write(USER, {"mcpServers": servers, "mcp": lists})
    gemini.write(".gemini/mcp-server-enablement.json", {"toggled": {"enabled": False}})
    assert gemini.in_force().off.servers == {"Toggled", "excluded", "unlisted"}

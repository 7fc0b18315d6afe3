"""What holds for the settings of all agents."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from agentctx.core import caller
from agentctx.core.agents import AGENTS
from agentctx.ingest import parsers
from agentctx.ingest.sources import tuning as t

# Each agent's files, the user's first and the project's second, and keys that it looks at.
FILES = {
    "claude": [
        ".claude/settings.json",
        "app/.claude/settings.local.json",
        "root/etc/claude-code/managed-settings.json",
        ".claude.json",
    ],
    "codex": [".codex/config.toml", "app/.codex/config.toml", "root/etc/codex/managed_config.toml"],
    "gemini": [".gemini/settings.json", "app/.gemini/settings.json"],
    "opencode": [
        ".config/opencode/opencode.json",
        "app/opencode.json",
        "root/etc/opencode/opencode.json",
    ],
    "kilo": [".config/kilo/kilo.json", "app/kilo.json", "root/etc/kilo/kilo.json"],
    "qwen": [".qwen/settings.json", "app/.qwen/settings.json", "root/etc/qwen-code/settings.json"],
}
PLACES = {
    "claude": """autoCompactWindow modelSettings.m.autoCompactWindow bashOutputMaxChars
        env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE env.CLAUDE_CODE_AUTO_COMPACT_WINDOW autoCompactEnabled
        mcpServers.a deniedMcpServers skillOverrides.a enabledPlugins.a promptCacheTtl""",
    "codex": """model_auto_compact_token_limit model_context_window tool_output_token_limit
        mcp_servers.a.enabled mcp_servers.a.url skills.config plugins.a.enabled""",
    "gemini": """model.compressionThreshold tools.truncateToolOutputThreshold mcp.excluded
        mcp.allowed mcpServers.a skills.disabled experimental.contextManagement""",
    "opencode": """compaction.reserved compaction.buffer compaction.auto tool_output.max_bytes
        provider.p.models.m.limit.input providers.p.models.m.limit.context mcp.a.type mcp.a.enabled
        mcp.servers.a.type permission.skill.a permission.* permissions""",
    "kilo": """compaction.reserved compaction.auto tool_output.max_bytes mcp.a.type mcp.a.enabled
        provider.p.models.m.limit.input permission.skill.a""",
    "qwen": """context.autoCompactThreshold tools.truncateToolOutputThreshold mcp.excluded
        mcpServers.a security.folderTrust.enabled""",
}
GRANTED = {
    t.Compact(100_000): lambda force: force.threshold == 100_000 and not force.never_compacts,
    t.Cap(12_000): lambda force: force.cap == 12_000,
    t.CacheLifetime("1h"): lambda force: force.cache_ttl == "1h",
    t.ServerOff("a"): lambda force: "a" in force.off.servers,
    t.ConnectorsOff(): lambda force: force.off.connectors,
    t.PluginOff("a"): lambda force: "a" not in force.plugins,
    t.SkillsOff(("a",)): lambda force: "a" in force.off.skills,
}
VALUES = [150_000, 150_000, 9000, 0, -1, 0.5, 10**30, True, False, "50", "allow", "auto", "\0"]
VALUES += [[], ["a"], [{"name": "a"}], {}]


def trusting(agent, key, version="", settings=None):
    made = agent(key, "m", version)
    made.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    limit = {"context": 400_000, "output": 64_000}
    made.write(f".cache/{key}/models.json", {"p": {"models": {"m": {"limit": limit}}}})
    made.write(".qwen/projects/p/chats/a.jsonl", {"model": "m", "contextWindowSize": 400_000})
    usual = {
        "codex": {"projects": {str(made.project): {"trust_level": "trusted"}}},
        "opencode": {"model": "p/m"},
        "kilo": {"model": "p/m"},
    }
    files = dict(settings or {})
    files[FILES[key][0]] = files.get(FILES[key][0], {}) | usual.get(key, {})
    for name, values in files.items():
        made.write(name, tomlkit.dumps(values) if key == "codex" else values)
    return made


@st.composite
def _settings(draw, key):
    """Return files with values of any kind at the places that matter, or part of the way there."""
    files = {}
    for _ in range(draw(st.integers(0, 5))):
        names = draw(st.sampled_from(PLACES[key].split())).split(".")
        names = names[: draw(st.sampled_from([9, 9, 9, 1, 2]))]
        holder = files.setdefault(draw(st.sampled_from(FILES[key])), {})
        for name in names[:-1]:
            holder[name] = holder[name] if isinstance(holder.get(name), dict) else {}
            holder = holder[name]
        holder[names[-1]] = json.loads(json.dumps(draw(st.sampled_from(VALUES))))
    return files


@pytest.mark.parametrize(("key", "version"), [*((key, "") for key in FILES), ("opencode", "2.2.5")])
@given(data=st.data(), everywhere=st.booleans())
def test_whatever_the_files_hold_a_change_that_is_offered_comes_into_force(
    agent, key, version, data, everywhere
):
    made = trusting(agent, key, version, data.draw(_settings(key)))
    for wish, is_granted in GRANTED.items():
        if isinstance(made.change(wish, everywhere), t.Change):
            made.grant(wish, everywhere)
            assert is_granted(made.in_force(everywhere)), wish


@pytest.mark.parametrize("key", FILES)
def test_a_file_that_git_tracks_is_shared(agent, key):
    made = trusting(agent, key)
    subprocess.run(["git", "init", "-q", made.project], check=True)
    made.grant(t.Cap(12_000))
    assert not made.change(t.Cap(8000)).shared
    subprocess.run(["git", "add", "--force", "."], cwd=made.project, check=True)
    assert made.change(t.Cap(8000)).shared and not made.change(t.Cap(8000), everywhere=True).shared


@pytest.mark.parametrize("key", FILES)
def test_a_link_out_of_the_project_is_neither_read_nor_written(agent, key):
    made = trusting(agent, key)
    made.grant(t.Cap(12_000))
    link = made.home.path / FILES[key][1]
    link.symlink_to(link.rename(made.home.path / link.name))
    assert made.in_force().cap is None
    assert "leads outside" in made.refusal(t.Cap(8000))


@pytest.mark.parametrize("key", FILES)
@pytest.mark.parametrize("content", [b"\xff{", None], ids=["damaged", "a folder"])
def test_a_file_that_cannot_be_used_hides_nothing_and_is_not_written(agent, key, content):
    made = trusting(agent, key)
    made.grant(t.Cap(12_000), everywhere=True)
    made.write(FILES[key][1] + ("" if content else "/inside"), content or b"")
    assert made.in_force().cap == 12_000
    assert FILES[key][1] in made.refusal(t.Cap(8000))


@pytest.mark.parametrize("key", ["codex", "gemini"])
def test_the_home_folder_is_no_project(agent, key):
    made = trusting(agent, key)
    made.project = made.home.path
    if key == "codex":
        made.write(FILES[key][0], f'projects."{made.project}".trust_level = "trusted"')
    assert "Add --all" in made.refusal(t.Cap(8000))


def test_the_variables_that_are_looked_at_travel_with_the_caller(monkeypatch):
    for key in filter(parsers.settings, AGENTS):
        files = Path(parsers.settings(key).__file__).parent.glob("*.py")
        source = "".join(
            f.read_text() for f in files if f.stem in ("settings", "compaction", "configuration")
        )
        named = set(re.findall(r'"([A-Z]+_[A-Z_\d]+)"', source))
        assert named - caller.LOCATIONS.keys() == set(AGENTS[key].overrides)
    monkeypatch.setenv("DISABLE_COMPACT", "1")
    assert caller.current().env["DISABLE_COMPACT"] == "1"

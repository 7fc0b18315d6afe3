import re

import pytest

from agentctx.ingest.sources import tuning as t

USER, SHARED, LOCAL = (
    ".claude/settings.json",
    "app/.claude/settings.json",
    "app/.claude/settings.local.json",
)
MANAGED = "root/etc/claude-code/managed-settings.json"
KEY, VARIABLE = "autoCompactWindow", "CLAUDE_CODE_AUTO_COMPACT_WINDOW"


@pytest.fixture
def claude(agent):
    return agent("claude", "claude-opus-5-6", "2.1.358")


def per_model(window, name="claude-opus-5-6"):
    return {"modelSettings": {name: {KEY: window}}}


@pytest.mark.parametrize(
    ("files", "env", "threshold"),
    [
        ({}, {}, None),
        ({USER: per_model(300_000), LOCAL: {KEY: 150_000}}, {}, 117_000),
        ({LOCAL: per_model(150_000, "opus") | {KEY: 300_000}}, {}, 117_000),
        ({LOCAL: per_model(150_000, "claude-opus-5-6[1m]")}, {}, 117_000),
        ({LOCAL: per_model(150_000, "claude-opus-5")}, {}, None),
        ({USER: {KEY: 300_000}, LOCAL: per_model("auto")}, {}, None),
        ({USER: {KEY: 300_000}, SHARED: {KEY: "200k"}, LOCAL: {KEY: 50_000}}, {}, 267_000),
        ({LOCAL: {KEY: 150_000}}, {VARIABLE: "50000"}, 67_000),
        ({USER: {"env": {VARIABLE: "150k"}}}, {VARIABLE: "300000"}, 117_000),
        ({}, {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "10"}, 98_000),
        ({USER: {KEY: 200_000}}, {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 90_000),
        ({USER: {KEY: 300_000}}, {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 167_000),
        ({USER: {KEY: 300_000}, LOCAL: '{ // no comments\n"autoCompactWindow": 1e5}'}, {}, 267_000),
    ],
)
def test_the_threshold_follows_its_precedence(claude, files, env, threshold):
    for name, content in files.items():
        claude.write(name, content)
    claude.env |= env
    assert claude.in_force().threshold == threshold


def test_the_models_own_entry_is_changed_with_the_key_that_it_would_beat(claude):
    claude.write(USER, per_model(300_000, "opus"))
    assert claude.grant(t.Compact(130_000), True) == per_model(163_000, "opus") | {KEY: 163_000}
    assert claude.change(t.Compact(130_000)).arm["env"] == {VARIABLE: "163000"}


@pytest.mark.parametrize(
    ("name", "content", "wish", "said"),
    [
        (USER, {"env": {VARIABLE: "300000"}}, t.Compact(130_000), f"`{VARIABLE}` in .*/{USER}"),
        (".claude.json", {"autoCompactEnabled": False}, t.Compact(130_000), "autoCompactEnabled"),
        (MANAGED, per_model("auto"), t.Compact(130_000), "Ask whoever manages"),
        (MANAGED, {"bashOutputMaxChars": 9000}, t.Cap(8000), "bashOutputMaxChars"),
        (SHARED, {"env": {"FORCE_PROMPT_CACHING_5M": "1"}}, t.CacheLifetime("1h"), "FORCE_PROMPT"),
        (LOCAL, "{ // a comment\n}", t.Cap(8000), "does not parse"),
        (LOCAL, {}, t.Compact(66_000), "67,000 to 967,000"),
    ],
)
def test_what_would_undo_a_change_is_named(claude, name, content, wish, said):
    claude.write(name, content)
    assert re.search(said, claude.refusal(wish))


@pytest.mark.parametrize(
    ("seen", "name"),
    [
        ("claude_ai_My_Drive", "claude.ai My Drive"),
        ("plugin_a_b", "plugin:a:b"),
        ("c", "c"),
    ],
)
def test_a_server_that_is_in_no_file_is_denied_by_name(claude, seen, name):
    settings = claude.change(t.ServerOff(seen)).settings
    assert [each.value for each in settings] == [{"serverName": name}]


def test_a_key_beats_the_general_switch_of_the_cache_and_subagents_have_their_own(claude):
    claude.env["ENABLE_PROMPT_CACHING_1H"] = "1"
    assert claude.grant(t.CacheLifetime("5m")) == {"promptCacheTtl": "5m"}
    assert (claude.in_force().cache_ttl, claude.in_force().subagent_cache_ttl) == ("5m", "1h")


def test_an_older_release_gets_what_it_understands(claude):
    claude.version = "2.1.199"
    assert claude.grant(t.Cap(8000)) == {"env": {"BASH_MAX_OUTPUT_LENGTH": "8000"}}
    assert "needs 2.1.243 or later" in claude.refusal(t.CacheLifetime("1h"))
    claude.version = "2.1.91"
    claude.write(".claude.json", {"mcpServers": {"a.b": {}, "c": {}}})
    assert "Update it" in claude.refusal(t.ServerOff("a_b"))
    assert claude.grant(t.ServerOff("c"))["deniedMcpServers"] == [{"serverName": "c"}]


def test_servers_come_from_every_list_and_are_denied_by_their_own_names(claude):
    own = {"mcpServers": {"mine": {}}, "disabledMcpServers": ["mine"]}
    servers = {"idle.one": {"command": "x"}}
    claude.write(".claude.json", {"mcpServers": servers, "projects": {str(claude.project): own}})
    claude.write("app/.mcp.json", {"mcpServers": {"team": {}}})
    claude.write(USER, {"deniedMcpServers": [{"serverName": "idle_one"}]})
    assert set(claude.in_force().servers) == {"idle_one", "team", "mine"}
    assert set(claude.in_force(everywhere=True).servers) == {"idle_one"}
    assert claude.in_force().off.servers == {"mine"}
    assert claude.change(t.ServerOff("idle_one")).arm == {"mcp": {"idle_one": {"command": "x"}}}
    assert claude.grant(t.ServerOff("idle_one")) == {
        "deniedMcpServers": [{"serverName": "idle.one"}]
    }
    assert claude.in_force().off.servers == {"mine", "idle_one"}


def test_plugins_that_work_without_calls_are_told_from_the_rest(claude):
    names, folder = ["plain", "hooked", "lsp", "lost"], claude.home.path / "shop"
    claude.write(USER, {"enabledPlugins": {f"{n}@shop": True for n in names} | {"old@shop": False}})
    installed = {f"{name}@shop": [{"installPath": str(folder / name)}] for name in names}
    claude.write(".claude/plugins/installed_plugins.json", {"plugins": installed})
    claude.write(
        ".claude/plugins/known_marketplaces.json", {"shop": {"installLocation": str(folder)}}
    )
    listed = [{"name": "lsp", "lspServers": {"go": {}}}]
    claude.write("shop/.claude-plugin/marketplace.json", {"plugins": listed})
    claude.write("shop/plain/.mcp.json", {"db": {"command": "x"}})
    claude.write("shop/hooked/hooks/hooks.json", {})
    claude.write("shop/lsp/README.md", "")
    force = claude.in_force()
    assert [n for n, plugin in force.plugins.items() if plugin.works_unseen] == names[1:]
    assert (force.plugins["plain"].servers, force.off.plugins) == (("plugin_plain_db",), {"old"})
    assert "Turn off the plugin plain" in claude.refusal(t.SkillsOff(("plain:a",)))
    denied = claude.grant(t.ServerOff("plugin_plain_db"))["deniedMcpServers"]
    assert denied == [{"serverName": "plugin:plain:db"}]
    assert claude.grant(t.PluginOff("plain"))["enabledPlugins"] == {"plain@shop": False}
    assert claude.in_force().off.plugins == {"old", "plain"}


def test_a_skill_that_is_off_is_not_brought_back_as_a_command(claude):
    claude.write(USER, {"skillOverrides": {"a": "off", "b": "name-only"}})
    assert claude.grant(t.SkillsOff(("a", "b"))) == {"skillOverrides": {"b": "user-invocable-only"}}
    assert claude.in_force().off.skills == {"a", "b"}

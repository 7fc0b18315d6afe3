import pytest

from agentctx.ingest.sources import tuning as t

USER, PROJECT = ".codex/config.toml", "app/.codex/config.toml"


@pytest.fixture
def codex(agent):
    return agent("codex", "gpt-6.3-astra")


def trust(codex, text="", folder=None):
    codex.write(USER, f'{text}\n[projects."{folder or codex.project}"]\ntrust_level = "trusted"\n')


def test_a_projects_file_counts_only_if_that_very_folder_is_trusted(codex):
    codex.write(PROJECT, "model_auto_compact_token_limit = 90_000")
    trust(codex, "model_auto_compact_token_limit = 200_000", folder=codex.home.path)
    assert codex.in_force().threshold == 200_000
    assert "not trusted" in codex.refusal(t.Compact(100_000))
    trust(codex)
    assert (codex.in_force().threshold, codex.in_force(everywhere=True).threshold) == (90_000, None)


def test_a_smaller_window_or_another_scope_rules_a_threshold_out(codex):
    trust(codex, "model_context_window = 100_000")
    assert codex.in_force().threshold == 90_000
    assert "`model_context_window`" in codex.refusal(t.Compact(100_000))
    trust(codex, 'model_auto_compact_token_limit_scope = "body_after_prefix"')
    assert "_scope`" in codex.refusal(t.Compact(100_000))


@pytest.mark.parametrize(("model", "tokens"), [("gpt-6.3-astra", 2500), ("gpt-5.5", 3000)])
def test_the_cap_allows_for_what_a_script_may_print(codex, model, tokens):
    codex.model = model
    assert codex.grant(t.Cap(12_000), everywhere=True) == {"tool_output_token_limit": tokens}
    assert codex.in_force().cap == 12_000


def test_a_profile_with_a_value_of_its_own_is_mentioned(codex):
    codex.write(".codex/deep.config.toml", "model_auto_compact_token_limit = 1")
    change = codex.change(t.Compact(100_000), everywhere=True)
    assert "--profile deep" in change.note
    assert change.arm["settings"] == {"model_auto_compact_token_limit": 100_000}


def test_a_projects_entry_for_a_server_stands_by_itself_and_copies_no_secret(codex):
    trust(codex, '[mcp_servers.my-db]\nurl = "https://db.example/secret"')
    entry = codex.grant(t.ServerOff("my_db"))["mcp_servers"]["my-db"]
    assert entry == {"enabled": False, "url": "https://turned-off-by-agentctx.invalid"}
    assert codex.in_force().off.servers == {"my_db"}
    own = codex.grant(t.ServerOff("my_db"), everywhere=True)["mcp_servers"]["my-db"]
    assert own == {"enabled": False, "url": "https://db.example/secret"}


def test_a_skills_last_entry_in_the_users_file_decides(codex):
    entries = 'name = "a"\nenabled = true', 'path = "/x/b/SKILL.md"\nenabled = false'
    trust(codex, "".join(f"[[skills.config]]\n{entry}\n" for entry in entries))
    assert "Add --all" in codex.refusal(t.SkillsOff(("a",)))
    assert len(codex.grant(t.SkillsOff(("a", "b")), everywhere=True)["skills"]["config"]) == 3
    assert codex.in_force().off.skills == {"a", "b"}

import pytest

from agentctx.ingest.sources.tuning import Cap, Compact, ServerOff
from tests.support.transcripts import jsonl

KIMI = '# Mine\n[models."a/b"]\nmodel = "m"\nmax_context_size = 1000000\n'
CLINE = {"providers": {name: {"settings": {"model": name}} for name in ("m", "other")}}


def test_qwens_threshold_is_a_share_of_the_window_that_its_chats_show(agent):
    qwen, chat = agent("qwen", "m"), ".qwen/projects/p/chats/a.jsonl"
    assert "Use that model once more" in qwen.refusal(Compact(100_000))
    qwen.write(chat, jsonl([{"model": "m", "contextWindowSize": 1_000_000}]))
    assert qwen.grant(Compact(100_000)) == {"context": {"autoCompactThreshold": 0.1}}
    assert (qwen.in_force().threshold, qwen.in_force(everywhere=True).threshold) == (100_000, None)
    qwen.home.write(chat, jsonl([{"model": "small", "contextWindowSize": 200_000}]), "ab")
    assert "small, which you also use, would compact at 30,000" in qwen.refusal(Compact(150_000))
    assert qwen.grant(Compact(300_000)) == {"context": {"autoCompactThreshold": 0.3}}


def test_qwen_needs_trust_only_if_the_user_asks_for_that(agent):
    qwen = agent("qwen")
    qwen.grant(Cap(8000))
    qwen.write(".qwen/settings.json", {"security": {"folderTrust": {"enabled": True}}})
    assert "do not trust" in qwen.refusal(Cap(8000)) and qwen.in_force().cap is None
    qwen.write(".qwen/trustedFolders.json", {str(qwen.project): "TRUST_FOLDER"})
    assert qwen.in_force().cap == 8000


@pytest.mark.parametrize(
    ("loop", "tokens", "size", "before"),
    [
        ("", 80_000, 130_000, None),
        ("", 340_000, 400_000, None),
        ("[loop_control]\ncompaction_trigger_ratio = 0.5\n", 80_000, 160_000, 500_000),
    ],
)
def test_kimis_threshold_is_the_lower_of_a_share_and_a_margin(agent, loop, tokens, size, before):
    kimi = agent("kimi", "m")
    kimi.write(".kimi-code/config.toml", KIMI + loop)
    assert kimi.in_force().threshold == before
    model = kimi.grant(Compact(tokens), everywhere=True)["models"]["a/b"]
    assert (model["overrides"], kimi.in_force().threshold) == ({"max_input_size": size}, tokens)


def test_clines_threshold_goes_to_the_provider_of_the_model(agent):
    cline = agent("cline", "m")
    cline.write(".cline/data/settings/providers.json", CLINE)
    providers = cline.grant(Compact(105_000), everywhere=True)["providers"]
    assert [each["settings"].get("contextWindow") for each in providers.values()] == [150_000, None]
    assert cline.in_force().threshold == 105_000
    cline.write(".cline/data/settings/global-settings.json", {"compactionEnabled": False})
    assert cline.in_force().never_compacts
    assert "would override" in cline.refusal(Compact(80_000), everywhere=True)


@pytest.mark.parametrize(
    ("key", "file"),
    [("kimi", ".kimi-code/mcp.json"), ("cline", ".cline/data/settings/cline_mcp_settings.json")],
)
def test_a_setting_for_all_projects_is_not_changed_for_one(agent, key, file):
    made = agent(key, "m")
    assert "model" in made.refusal(Compact(80_000), everywhere=True)
    assert "no server called a" in made.refusal(ServerOff("a"), everywhere=True)
    made.write(file, {"mcpServers": {"a": {"command": "x"}}})
    assert "Add --all" in made.refusal(ServerOff("a")) and made.change(Cap(8000)) is None
    made.grant(ServerOff("a"), everywhere=True)
    assert made.in_force().off.servers == {"a"}

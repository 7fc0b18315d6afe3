"""Checks our reading of each agent's precedence and trust rules against the real program.

    python -m pytest benchmarks/agent_settings.py      Needs Linux and root, and some minutes.

Each case first has agentctx set a threshold and a cap, and then puts an obstacle in their way. What
`in_force` says must be what the agent then does, and `change` must name the obstacles that win.
Run this when an agent's version in `tests/system/` is raised.
"""

import json
import subprocess

import pytest

from tests.system import test_agent_settings as checks
from tests.system.conftest import agents, play, stage  # noqa: F401
from tests.system.staging import MORE_AGENTS, install

pytestmark = pytest.mark.usefixtures("agents", "more_agents")

OURS, THEIRS = (70_000, 8000), (80_000, 4800)  # A threshold and a cap.
WISHES = [["Compact", OURS[0]], ["Cap", OURS[1]]]
WINDOW = THEIRS[0] + 33_000
CLAUDE = {"autoCompactWindow": WINDOW, "bashOutputMaxChars": THEIRS[1]}
CLAUDE_MODEL = {"modelSettings": {"opus": {"autoCompactWindow": WINDOW}}}
CLAUDE_ENV = {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": str(WINDOW), "BASH_MAX_OUTPUT_LENGTH": "4800"}
CODEX = f"model_auto_compact_token_limit = {THEIRS[0]}\ntool_output_token_limit = 1000\n"
GEMINI = {
    "model": {"compressionThreshold": THEIRS[0] / 2**20},
    "tools": {"truncateToolOutputThreshold": THEIRS[1]},
}
LIMIT = {"context": 200_000, "output": 64_000, "input": THEIRS[0] + 20_000}
OPENCODE = {
    "$schema": "https://opencode.ai/config.json",
    "provider": {"anthropic": {"models": {"claude-sonnet-4-5": {"limit": LIMIT}}}},
    "compaction": {"reserved": 20_000},
    "tool_output": {"max_bytes": THEIRS[1]},
}
# The agent, our level, the obstacle, the threshold and cap that hold, and how many are blocked.
CASES = [
    ("claude", "project", {"files": {"app/.claude/settings.json": CLAUDE}}, OURS, 0),
    ("claude", "project", {"files": {".claude/settings.json": CLAUDE_MODEL}}, OURS, 0),
    ("claude", "user", {"files": {".claude/settings.json": CLAUDE_MODEL}}, (80_000, 8000), 0),
    ("claude", "user", {"files": {"app/.claude/settings.json": CLAUDE}}, THEIRS, 0),
    ("claude", "project", {"env": CLAUDE_ENV}, (80_000, 8000), 1),
    ("claude", "project", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "70"}}, (58_100, 8000), 1),
    ("claude", "project", {"etc": {"claude-code/managed-settings.json": CLAUDE}}, THEIRS, 2),
    ("claude", "user", {"etc": {"claude-code/managed-settings.d/a.json": CLAUDE}}, THEIRS, 2),
    ("codex", "project", {"files": {".codex/config.toml": CODEX}}, OURS, 0),
    ("codex", "user", {"files": {"app/.codex/config.toml": CODEX}}, THEIRS, 0),
    ("codex", "project", {"files": {".codex/config.toml": CODEX}, "untrusted": True}, THEIRS, 2),
    (
        "codex",
        "project",
        {"files": {".codex/config.toml": "model_context_window = 70000\n"}},
        (63_000, 8000),
        1,
    ),
    ("codex", "user", {"etc": {"codex/config.toml": CODEX}}, OURS, 0),
    ("codex", "project", {"etc": {"codex/managed_config.toml": CODEX}}, THEIRS, 2),
    ("gemini", "project", {"files": {".gemini/settings.json": GEMINI}}, OURS, 0),
    ("gemini", "user", {"files": {"app/.gemini/settings.json": GEMINI}}, THEIRS, 0),
    ("gemini", "user", {"etc": {"gemini-cli/system-defaults.json": GEMINI}}, OURS, 0),
    ("gemini", "project", {"etc": {"gemini-cli/settings.json": GEMINI}}, THEIRS, 2),
]
for name in ("opencode", "opencode2"):
    explicit = {"files": {"a.json": OPENCODE}, "env": {"OPENCODE_CONFIG": "~/a.json"}}
    CASES += [
        (name, "user", {"files": {"app/opencode.json": OPENCODE}}, THEIRS, 0),
        (name, "user", explicit, THEIRS, 2),
        (name, "project", {"files": {"app/.opencode/opencode.json": OPENCODE}}, THEIRS, 0),
        (name, "project", {"etc": {"opencode/opencode.json": OPENCODE}}, THEIRS, 2),
    ]


@pytest.fixture(scope="session")
def more_agents(stage):  # noqa: F811
    install(stage / "more", *MORE_AGENTS)
    install(stage / "v2", "@opencode/cli@2.2.5")


def with_system_files(folder, files, scratch, case):
    """Run a case in a mount namespace of its own, in which /etc also has the files."""
    for name, content in files.items():
        (scratch / name).parent.mkdir(parents=True)
        (scratch / name).write_text(content if isinstance(content, str) else json.dumps(content))
    scratch.chmod(0o755)
    mounted = 'mount -t overlay overlay -o "ro,lowerdir=$0:/etc" /etc && exec "$@"'
    scenario = folder / "sandbox", folder / "venv/bin/python", folder / "tuned.py"
    command = ["unshare", "--mount", "sh", "-c", mounted, scratch, *scenario, json.dumps([case])]
    return json.loads(subprocess.check_output(command, stdin=subprocess.DEVNULL))[0]


@pytest.mark.parametrize(("agent", "level", "obstacle", "holding", "blocked"), CASES)
def test_precedence(stage, tmp_path, agent, level, obstacle, holding, blocked):  # noqa: F811
    case = {"agent": agent, "level": level, "wishes": WISHES, **obstacle}
    seen = with_system_files(stage, obstacle.get("etc", {}), tmp_path, case)
    assert (seen["threshold"], seen["cap"]) == pytest.approx(holding, abs=5)
    assert checks.compacts_near(seen, seen["threshold"]) and checks.is_capped(seen, seen["cap"])
    assert len(seen["blocked"]) == blocked


@pytest.mark.parametrize("agent", ["gemini", "opencode", "opencode2"])
def test_the_other_agents_do_as_they_are_told(play, agent):  # noqa: F811
    server = "idle.one" if agent == "gemini" else "idle_one"
    wishes = [[wish[0], server] if wish[0] == "ServerOff" else wish for wish in checks.WISHES]
    for seen in checks.at_both_levels(play, agent, wishes):
        assert (seen["skills_sent"], seen["blocked"]) == (["kept"], [])
        assert seen["off"] == ["idle-skill", server]


@pytest.mark.parametrize(
    ("agent", "other"), [("claude", "claude-sonnet-5-6"), ("codex", "gpt-6.2-sol")]
)
def test_each_arm_that_advice_names_changes_what_the_agent_sends(play, agent, other):  # noqa: F811
    arms = "baseline", f"model={other}", f"subagent-model={other}", "effort=xhigh", "cap"
    usual, *changed, capped = json.loads(play("tuned_arm.py", agent, *arms))
    assert usual["main"] == usual["subagent"] != [other] and usual["effort"] != ["xhigh"]
    assert changed == [
        usual | {"main": [other], "subagent": [other], "effort": changed[0]["effort"]},
        usual | {"subagent": [other]},
        usual | {"effort": ["xhigh"]},
    ]
    assert usual["longest_result"] > 20_000 and capped["longest_result"] < 8100

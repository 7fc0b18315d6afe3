"""The settings of Copilot CLI and pi, and what differs in Kilo's from OpenCode's."""

import re

import pytest

from agentctx.ingest import parsers
from agentctx.ingest.sources import tuning as t
from tests.support.event_logs import Copilot, Pi

OVERRIDE = {"compaction": {"modelOverrides": {"lab/m": {"reserveTokens": 300_000}}}}


@pytest.fixture
def pi(agent):
    made = agent("pi", "m")
    made.home.add(Pi().prompt().say(model="m"))
    windows = {"other": 200_000, "lab": 400_000}
    saved = {name: {"models": [{"id": "m", "contextWindow": n}]} for name, n in windows.items()}
    made.write(".pi/agent/models-store.json", saved)
    return made


def test_pi_reserves_the_rest_of_the_window_of_the_provider_in_use(pi):
    assert pi.in_force() == t.InForce() and pi.change(t.Cap(8000)) is None
    assert pi.grant(t.Compact(100_000), everywhere=True) == OVERRIDE
    assert pi.in_force().threshold == 100_000
    assert "cannot hold" in pi.refusal(t.Compact(400_000))
    pi.write(".pi/agent/models.json", '{"providers": {"lab": {"models": [{"id": "m"}]}}} // Own.')
    assert "cannot hold" in pi.refusal(t.Compact(130_000))


def test_pi_is_changed_only_where_that_would_work(pi):
    assert "/trust" in pi.refusal(t.Compact(100_000))
    pi.write(".pi/agent/trust.json", {str(pi.home.path): True})
    assert (
        pi.grant(t.Compact(100_000)) == OVERRIDE and pi.in_force(everywhere=True).threshold is None
    )
    pi.write(".pi/agent/trust.json", {str(pi.home.path): True, str(pi.project): False})
    assert pi.in_force().threshold is None
    pi.write(".pi/agent/models-store.json", {})
    assert "online" in pi.refusal(t.Compact(100_000), everywhere=True)
    pi.write(".pi/agent/settings.json", {"compaction": {"enabled": False}})
    assert pi.in_force().never_compacts and "enabled" in pi.refusal(t.Compact(100_000))


def test_copilot_is_told_which_variables_to_set_and_they_are_in_force(agent):
    copilot = agent("copilot", "m")
    assert "not known" in copilot.refusal(t.Compact(100_000)) and copilot.in_force() == t.InForce()
    copilot.home.add(Copilot().say(model="m", maxPromptTokens=400_000).say(maxPromptTokens=9))
    for wish in t.Compact(100_000), t.Cap(8000):
        copilot.env.update(re.findall(r"export (\w+)=([\d.]+)", copilot.refusal(wish)))
    assert copilot.in_force() == t.InForce(threshold=100_000, cap=8000)


def test_kilo_reads_opencodes_project_file_and_writes_only_its_own(agent):
    kilo = agent("kilo", "m", "7.7.7")
    kilo.write(".cache/kilo/models.json", {"p": {"models": {"m": {"limit": {"context": 400_000}}}}})
    kilo.write("app/opencode.json", {"model": "p/m", "compaction": {"threshold_percent": 50}})
    assert kilo.in_force().threshold == 200_000
    assert kilo.change(t.Cap(8000)).path == kilo.project / "kilo.json"
    assert "kilo" in kilo.grant(t.Cap(8000))["$schema"] and kilo.in_force().cap == 8000


@pytest.mark.parametrize(
    ("key", "names"),
    [("pi", ["AGENTS.md"]), ("kilo", ["AGENTS.md"]), ("copilot", ["AGENTS.md", "CLAUDE.md"])],
)
def test_the_instruction_files_that_are_loaded(agent, key, names):
    made = agent(key)
    for name in "AGENTS.md", "CLAUDE.md":
        made.write(f"app/{name}", "Be brief.")
    loaded = parsers.loading(key)(made.where(everywhere=False), "").project
    assert [path.name for path in loaded if path.exists()] == names
